"""Writing label files as other tools do, and looking at what was read from them."""

import json
import struct
from xml.sax.saxutils import escape

from PIL import Image

from labelpond.annotation.labels import Answer


def write(root, files, encoding="utf-8"):
    """Write each file's text, or anything else as JSON."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (root / name).write_bytes(text.encode(encoding))
    return root


def photos(*names):
    return dict.fromkeys(names, "")


def paths_by_photo(collection):
    labels = collection.labels
    stated = labels.stated.toarray() == Answer.YES
    return {
        photo: {"|".join(labels.tree.path(column)) for column in stated[row].nonzero()[0]}
        for row, photo in enumerate(collection.photos)
        if labels.split[row]
    }


def packet(flat=(), tree=(), digikam=()):
    def field(name, address, tags):
        items = "".join(f"<r:li>{escape(tag)}</r:li>" for tag in tags)
        return f'<{name} xmlns="{address}"><r:Bag>{items}</r:Bag></{name}>'

    fields = field("subject", "http://purl.org/dc/elements/1.1/", flat)
    if tree:
        fields += field("hierarchicalSubject", "http://ns.adobe.com/lightroom/1.0/", tree)
    if digikam:
        fields += field("TagsList", "http://www.digikam.org/ns/1.0/", digikam)
    return (
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<r:Description r:about="">{fields}</r:Description></r:RDF>'
    )


def jpeg_with_iptc(path, *keywords):
    """Save a JPEG whose Photoshop segment holds these bytes as IPTC record 2:25."""
    records = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(each)) + each for each in keywords)
    block = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
    block += b"\0" * (len(records) % 2)
    Image.new("RGB", (8, 8)).save(
        path, extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block
    )
