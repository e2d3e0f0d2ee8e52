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


def task(image, *values, **annotation):
    done = [{"result": [{"value": value} for value in values], **annotation}]
    predictions = [{"result": [{"value": {"choices": ["guess"]}}]}]
    return {"data": {"image": image}, "annotations": done, "predictions": predictions}


def sample(path, *tags):
    truth = {"_cls": "Classifications", "classifications": [{"label": tag} for tag in tags]}
    return {"filepath": path, "tags": [], "ground_truth": truth, "predictions": {"label": "guess"}}


TRUTH = {"a.jpg": {"sea", "blue sky"}, "b c.jpg": {"blue sky"}, "d.jpg": set()}
TOOLS_EXPORTS = {  # each holds `TRUTH`
    "Label Studio JSON": {
        "project.json": [
            task("/data/upload/1/1f3a9c02-a.jpg", {"choices": ["sea"]}, {"labels": ["blue sky"]}),
            task("/data/upload/1/77be01d4-b_c.jpg", {"x": 1, "rectanglelabels": ["blue sky"]}),
            task("/data/upload/1/00000000-d.jpg", {"text": ["a remark"]}),
            task("/data/upload/1/00000001-unseen.jpg", {"choices": ["sea"]}, was_cancelled=True),
        ]
    },
    "Label Studio CSV": {
        "project.csv": "annotation_id,annotator,scene,id,image,lead_time\n"
        '1,1,"{""choices"": [""sea"", ""blue sky""]}",1,/data/local-files/?d=set/a.jpg,3.2\n'
        "2,1,blue sky,2,/data/local-files/?d=set/b%20c.jpg,1\n"
        "3,1,,3,/data/local-files/?d=set/d.jpg,1\n"
        ",,,4,/data/local-files/?d=set/unseen.jpg,\n"
    },
    "Label Studio JSON-MIN": {
        "min.json": [
            {"image": "s3://b/a.jpg?key=1", "choice": {"choices": ["sea", "blue sky"]}, "id": 1},
            {"image": "s3://b/b%20c.jpg?key=2", "choice": "blue sky", "id": 2},
            {"image": "s3://b/d.jpg?key=3", "id": 3},
        ]
    },
    "FiftyOne's classes": {
        "labels.json": {
            "classes": ["sea", "blue sky"],
            "labels": {"a": [0, {"label": 1}], "b c": 1, "d": [], "unseen": None},
        }
    },
    "FiftyOne's samples": {
        "samples.json": {"samples": [sample(f"data/{n}", *tags) for n, tags in TRUTH.items()]},
        "metadata.json": {"name": "set"},
    },
    "a JSON object": {"tags.json": {name: sorted(tags) for name, tags in TRUTH.items()}},
    "Hugging Face": {
        "metadata.jsonl": '{"file_name": "a.jpg", "text": "x", "labels": ["sea", "blue sky"]}\n\n'
        '{"labels": ["blue sky"], "file_name": "b c.jpg"}\r\n{"file_name": "d.jpg", "labels": []}\n'
        '{"file_name": "unseen.jpg", "labels": null}'
    },
    "a text file each": {"a.txt": "sea, blue sky\n", "b c.jpg.txt": "blue sky", "d.txt": ""},
    "ImageNet lists": {
        "synsets.txt": "sea\nblue sky\n",
        "all.txt": 'a.jpg 0 1\n"b c.jpg" 1\nd.jpg',
    },
    "CVAT's VOC": {
        "Main/job 1.txt": "a\nb c\nd",
        "Main/sea_job 1.txt": "a  1\nb c -1\nd -1",
        "Main/blue sky_job 1.txt": "a  1\nb c  1\nd -1",
        "Main/background_job 1.txt": "a -1\nb c -1\nd -1",
    },
}
