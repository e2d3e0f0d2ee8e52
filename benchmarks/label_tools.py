"""The other tools' side of the `reading_formats` suite. It needs them, and not Labelpond.

It reads Labelpond's exports in the given folder into `read.json`, and has each tool write the
labels of `truth.json` into a folder of `written`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(sys.argv[1])
TRUTH = json.loads((ROOT / "truth.json").read_text())
CONFIG = """<View><Image name="image" value="$image"/>
<Choices name="labels" toName="image" choice="multiple"/></View>"""

os.environ |= {"HF_HOME": str(ROOT / "hf"), "HF_HUB_OFFLINE": "1", "FIFTYONE_DO_NOT_TRACK": "true"}


def with_photos(name: str) -> Path:
    folder = ROOT / "written" / name
    return shutil.copytree(ROOT / "fiftyone/data", folder)


def hugging_face() -> dict:
    import datasets

    rows = datasets.load_dataset("imagefolder", data_files=f"{ROOT}/jsonl/**", split="train")
    rows = rows.cast_column("image", datasets.Image(decode=False))
    return {Path(row["image"]["path"]).name: row["labels"] for row in rows}


def fifty_one() -> dict:
    import fiftyone as fo

    kind = fo.types.FiftyOneImageClassificationDataset
    ours = fo.Dataset.from_dir(str(ROOT / "fiftyone"), kind, label_field="ground_truth")
    theirs = fo.Dataset()
    for photo, tags in TRUTH.items():
        truth = fo.Classifications(classifications=[fo.Classification(label=tag) for tag in tags])
        theirs.add_sample(fo.Sample(str(ROOT / "fiftyone/data" / photo), ground_truth=truth))
    theirs.export(str(ROOT / "written/FiftyOne's labels.json"), kind, label_field="ground_truth")
    theirs.export(str(ROOT / "written/FiftyOne's samples.json"), fo.types.FiftyOneDataset)
    return {
        Path(sample.filepath).name: [each.label for each in sample.ground_truth.classifications]
        for sample in ours
    }


def label_studio() -> dict:
    from label_studio_sdk.converter import Converter

    converter = Converter(CONFIG, str(ROOT))
    tasks = json.loads((ROOT / "label-studio/tasks.json").read_text())
    for number, task in enumerate(tasks, start=1):  # the server numbers what it imports
        task["id"] = task["annotations"][0]["id"] = number
    (path := ROOT / "tasks.json").write_text(json.dumps(tasks))
    read = {
        item["input"]["image"]: item["output"]["labels"][0]["choices"]
        for item in converter.iter_from_json_file(str(path))
    }
    for task in tasks:  # as it would export photos that were uploaded to it
        name = task["data"]["image"].replace(" ", "_")
        task["data"] = {"image": f"/data/upload/1/{task['id'] * 7919:08x}-{name}"}
    path.write_text(json.dumps(tasks))
    for format in ("CSV", "TSV", "JSON_MIN", "JSON"):
        folder = with_photos(f"Label Studio's {format}")
        converter.convert(str(path), str(folder), format, is_dir=False)
    return read


def exiftool() -> dict:
    command = ["exiftool", "-json", "-struct", "-ext", "xmp", "-HierarchicalSubject", ROOT / "xmp"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for field in ("IPTC:Keywords", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList"):
        folder = with_photos(f"exiftool's {field}")
        level = "/" if "digiKam" in field else "|"
        rows = [
            {"SourceFile": str(folder / photo), field: [tag.replace("|", level) for tag in tags]}
            | ({"XMP-dc:Subject": [tag.split("|")[-1] for tag in tags]} if level == "/" else {})
            | {"IPTC:CodedCharacterSet": "UTF8"}
            for photo, tags in TRUTH.items()
        ]
        (path := ROOT / "keywords.json").write_text(json.dumps(rows))
        subprocess.run(
            ["exiftool", "-q", "-overwrite_original", f"-json={path}", folder], check=True
        )
    return {Path(each["SourceFile"]).stem: each["HierarchicalSubject"] for each in found}


if __name__ == "__main__":
    tools = {"datasets": hugging_face, "fiftyone": fifty_one, "exiftool": exiftool}
    tools["Label Studio's converter"] = label_studio
    (ROOT / "read.json").write_text(json.dumps({name: tool() for name, tool in tools.items()}))
