"""Damaged label files give results or clear errors, and never any other exception."""

import io
import json
import os
import random
from contextlib import suppress

import numpy as np
import pytest

from labelpond.annotation.exporting import EXPORT_FORMATS, LabelExport
from labelpond.annotation.labels import Labels
from labelpond.annotation.reading import check_photo, read_collection
from labelpond.errors import InputError
from tests.label_files import TOOLS_EXPORTS, jpeg_with_iptc, packet, photos, write

ROUNDS = int(os.environ.get("LABELPOND_FUZZ_ROUNDS", "12"))
PIECES = [*(bytes([byte]) for byte in b'\0\n\r\t ",;|\\/[]{}<>:-019\xff\xe9'), b"null", b"1E+99"]
PIECES += [b"[" * 2000, b"9" * 5000, b"\\ud800", b"\xff\xfe", b"a.jpg"]
VALUES = [None, True, -1, 7, 1.5, "", "a.jpg", "|", "\ud800", [], [[]], [None], {}, {"label": {}}]
FORMS = TOOLS_EXPORTS | {
    "Open Images": {
        "class-descriptions.csv": "/m/1,Sea\n/m/2,Dog",
        "a.csv": "ImageID,Source,LabelName,Confidence\na,verification,/m/1,1\nd,machine,/m/2,0.5",
    },
    "Takeout": {
        "a.jpg.json": {"title": "a.jpg", "photoTakenTime": {}, "people": [{"name": "One"}]},
        "metadata.json": {"title": "Sea"},
    },
    "COCO": {
        "a.json": {
            "images": [{"id": 1, "file_name": "a.jpg"}],
            "categories": [{"id": 2, "name": "sea"}],
            "annotations": [{"image_id": 1, "category_id": 2}],
        }
    },
    "XMP": {"a.xmp": packet(["cat"], ["animal|cat"], ["place/sea"])},
    "VOC": {"a.xml": "<annotation><object><name>cat</name></object></annotation>"},
    "CVAT": {
        "all.xml": '<annotations><image name="a.jpg"><tag label="cat"/></image></annotations>'
    },
    "YOLO": {"a.txt": "0 0.5 0.5 0.1 0.1", "data.yaml": "names: [cat, dog]"},
    "a matrix": {"a.csv": "image,sea,sky,split\na.jpg,1,NaN,train\nd.jpg,0,1,test"},
    "lists": {"a.csv": 'a.jpg,"animal|cat, ;d",3\nd.jpg,"[\'sky\']",4'},
}


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 5, 40])
        content = content[:start] + chance.choice([b"", *PIECES]) + content[end:]
    return content


def with_another_value(value, chance):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.15:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_another_value(value[key], chance)
    return value


def read_damaged(root, paths, seed):
    """Damage one file at a time, and tell whether that ever changed what was read."""
    chance, readings = random.Random(seed), set()
    clean = read_collection(root, test_share=0)
    assert clean.labels.concepts
    for _ in range(ROUNDS):
        path = chance.choice(paths)
        content = path.read_bytes()
        if path.suffix == ".json" and chance.random() < 0.7:
            path.write_text(json.dumps(with_another_value(json.loads(content), chance)))
        else:
            path.write_bytes(damaged(content, chance))
        with suppress(InputError):
            found = read_collection(root, test_share=0)
            readings.add((found.labels.concepts, found.problems))
        if path.suffix == ".jpg":
            with suppress(InputError):
                check_photo(path)
        path.write_bytes(content)
    return bool(readings - {(clean.labels.concepts, clean.problems)})


@pytest.mark.parametrize("form", FORMS)
def test_other_tools_files(tmp_path, form):
    write(tmp_path, photos("a.jpg", "b c.jpg", "d.jpg") | FORMS[form])
    assert read_damaged(tmp_path, [tmp_path / name for name in FORMS[form]], form)


@pytest.mark.parametrize("format", ["csv", "jsonl", "fiftyone", "label-studio"])
def test_labelponds_own_exports(tmp_path, format):
    labels = Labels.from_tags(["sea", "a, b"], np.eye(2, dtype=bool), np.array([1, 2], np.uint8))
    EXPORT_FORMATS[format].write(file := io.BytesIO(), LabelExport(["a.jpg", "d.jpg"], labels))
    path = write(tmp_path, photos("a.jpg", "d.jpg")) / EXPORT_FORMATS[format].file_name
    path.write_bytes(file.getvalue())
    assert read_damaged(tmp_path, [path], format)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_keywords_inside_a_photo(tmp_path):
    jpeg_with_iptc(tmp_path / "a.jpg", *[b"keyword"] * 40)
    assert read_damaged(tmp_path, [tmp_path / "a.jpg"], 0)
