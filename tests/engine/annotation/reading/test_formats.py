import csv
import json
from xml.sax.saxutils import escape, quoteattr

import pytest
import xlsxwriter
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from labelpond.annotation.labels import Split
from labelpond.annotation.reading import ReadingOptions, RivalLabels, read_collection, read_labels
from labelpond.errors import InputError
from tests.label_files import packet, write

CONCEPTS = ["NA", "no", "007", "polar bear", "café", "=1+1", "<b>&", "猫"]
BOX = "0.5 0.5 0.1 0.1"


def photos(names):
    return dict.fromkeys(names.split(), "")


def tagged(found, *splits):
    rows = [
        row for split in splits or (Split.TRAIN, Split.TEST) for row in found.labels.rows(split)
    ]
    return {found.photos[row]: set(found.labels.tags_of(row)) for row in rows}


def matrix(truth):
    return [[name, *(int(c in tags) for c in CONCEPTS)] for name, tags in truth.items()]


def as_csv(folder, rows, delimiter=",", encoding="utf-8"):
    with (folder / "labels.csv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def tag_lists(folder, truth):
    as_csv(folder, [["image", "tags"], *([n, "|".join(t) + "|"] for n, t in truth.items())], ";")


def row_a_tag(folder, truth):
    rows = [[name, tag] for name, tags in truth.items() for tag in tags or [""]]
    as_csv(folder, [["image", "label"], *rows], "\t", "utf-16")


def matrix_csv(folder, truth):
    as_csv(folder, [["image", *CONCEPTS], *matrix(truth)])


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)


def xlsx(folder, truth):
    workbook(folder / "labels.xlsx", Sheet1=[["Title"], [], ["image", *CONCEPTS], *matrix(truth)])


def imageclef(folder, truth):
    names = "number\tname\n" + "".join(f"{n}\t{c}\n" for n, c in enumerate(CONCEPTS))
    rows = "\n".join(" ".join(map(str, row)) for row in matrix(truth))
    write(folder, {"concepts_2011.txt": names, "gt_annotations.txt": rows})


def signed_lists(folder, truth):
    for concept in CONCEPTS:
        lines = (
            f"{name[:-4]} {1 if concept in tags else -1:2}\r\n" for name, tags in truth.items()
        )
        write(folder, {f"{concept}_trainval.txt": "".join(lines)})


def coco(folder, truth):
    data = {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(truth)],
        "categories": [{"id": 3 * n, "name": name} for n, name in enumerate(CONCEPTS)],
        "annotations": [
            {"image_id": n, "category_id": 3 * CONCEPTS.index(tag), "bbox": [0, 0, 1, 1]}
            for n, tags in enumerate(truth.values())
            for tag in tags
        ],
    }
    write(folder, {"instances.json": json.dumps(data)})


def voc(folder, truth):
    for name, tags in truth.items():
        part = "<part><name>hand</name></part>"
        objects = "".join(f"<object>{part}<name>{escape(tag)}</name></object>" for tag in tags)
        text = f"<annotation><filename>old.jpg</filename>{objects}</annotation>"
        write(folder, {f"{name[:-4]}.xml": text})


def cvat(folder, truth):
    boxes = {n: "".join(f"<box label={quoteattr(t)}/>" for t in tags) for n, tags in truth.items()}
    images = "".join(f'<image name="{name}">{own}</image>' for name, own in boxes.items())
    write(folder, {"annotations.xml": f"<annotations>{images}</annotations>"})


def yolo(folder, truth):
    write(folder, {"data.yaml": yaml.dump({"names": dict(enumerate(CONCEPTS))})})
    for name, tags in truth.items():
        lines = "".join(f"{CONCEPTS.index(tag)} {BOX}\n" for tag in tags)
        write(folder, {f"boxes/{name[:-4]}.txt": lines})


def sidecars(folder, truth):
    write(folder, {f"{name}.xmp": packet(tags) for name, tags in truth.items()})


WRITERS = [tag_lists, row_a_tag, matrix_csv, xlsx, imageclef, signed_lists, coco, voc, cvat, yolo]


@pytest.mark.parametrize("writer", [*WRITERS, sidecars])
@settings(max_examples=8)
@given(rows=st.lists(st.sets(st.sampled_from(CONCEPTS)), min_size=2, max_size=6).filter(any))
def test_every_format_round_trips_whether_found_or_given(tmp_path_factory, writer, rows):
    truth = {f"00{number}.v2.jpg": tags for number, tags in enumerate(rows)}
    root = write(tmp_path_factory.mktemp("set"), {f"images/{n}": "" for n in [*truth, "x.jpg"]})
    (root / "truth").mkdir()
    writer(root / "truth", truth)
    for_training = read_collection(root / "images", train=root / "truth")
    assert (tagged(for_training, Split.TRAIN), for_training.problems) == (truth, ())
    assert tagged(read_collection(root / "images", test=root / "truth"), Split.TEST) == truth
    found = read_collection(root, test_share=0)
    assert (tagged(found), found.problems) == ({f"images/{n}": t for n, t in truth.items()}, ())


def test_mirflickr_lists_name_photos_by_number(tmp_path):
    lists = {"a/sky.txt": "1\r\n2\r\n", "a/sky_r1.txt": "2\r\n", "a/README.txt": "Hello"}
    found = read_collection(write(tmp_path, photos("im1.jpg im2.jpg im3.jpg") | lists))
    assert tagged(found) == {"im1.jpg": {"sky"}, "im2.jpg": {"sky", "sky_r1"}}


def test_a_voc_kit_takes_its_split_from_its_image_sets(tmp_path):
    voc(tmp_path / "Annotations", {"1.jpg": {"cat"}, "2.jpg": {"dog"}})
    sets = {"train": "1", "val": "2", "trainval": "1\n2", "cat_train": "1 1", "cat_val": "2 -1"}
    write(tmp_path, {f"ImageSets/Main/{name}.txt": text for name, text in sets.items()})
    write(tmp_path, photos("JPEGImages/1.jpg JPEGImages/2.jpg SegmentationClass/1.png"))
    train, val = (tmp_path / f"ImageSets/Main/{name}.txt" for name in ("train", "val"))
    for found in (read_collection(tmp_path), read_collection(tmp_path, train=train, test=val)):
        assert tagged(found, Split.TRAIN) == {"JPEGImages/1.jpg": {"cat"}}
        assert tagged(found, Split.TEST) == {"JPEGImages/2.jpg": {"dog"}}
    lists = read_collection(tmp_path, options=ReadingOptions(source="lists"))
    assert tagged(lists, Split.TEST) == {"JPEGImages/2.jpg": set()}


@pytest.mark.parametrize("layout", ["{kind}/{part}", "{part}/{kind}"])
def test_yolo_parts_may_reuse_a_name(tmp_path, layout):
    for number, part in enumerate(["train", "val"]):
        images, labels = (layout.format(kind=kind, part=part) for kind in ("images", "labels"))
        write(tmp_path, {f"{images}/1.jpg": "", f"{labels}/1.txt": f"{number} {BOX}"})
    described = write(tmp_path, {"data.yaml": "names: [cat, no]"}) / "data.yaml"
    for found in (read_collection(tmp_path), read_collection(tmp_path, train=described)):
        assert list(tagged(found, Split.TRAIN).values()) == [{"cat"}]
        assert tagged(found, Split.TEST) == {f"{images}/1.jpg": {"no"}}
    alone = read_collection(tmp_path, test=tmp_path / labels)
    assert tagged(alone) == {f"{images}/1.jpg": {"no"}}


def test_class_folders_inside_parts(tmp_path):
    write(tmp_path, photos("train/bus/1.jpg train/train/1.jpg test/train/1.jpg test/2.jpg"))
    write(tmp_path, photos("train/car/1.jpg test/bus/1.jpg"))
    given = read_collection(tmp_path, train=tmp_path / "train", test=tmp_path / "test")
    for found in (read_collection(tmp_path), given):
        assert list(tagged(found, Split.TRAIN).values()) == [{"bus"}, {"car"}, {"train"}]
        assert tagged(found, Split.TEST) == {
            "test/train/1.jpg": {"train"},
            "test/bus/1.jpg": {"bus"},
        }


def test_folders_that_only_give_parts_are_not_classes(tmp_path):
    assert tagged(read_collection(write(tmp_path, photos("train/1.jpg test/1.jpg")))) == {}


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
def test_keywords_inside_photos_yield_to_a_sidecar(tmp_path, name):
    for own in (name, "b.jpg"):
        Image.new("RGB", (8, 8)).save(tmp_path / own, xmp=packet(["sky", "<b>"]).encode())
    found = read_collection(write(tmp_path, {"b.xmp": packet(["sea"])}), test_share=0)
    assert tagged(found) == {name: {"sky", "<b>"}, "b.jpg": {"sea"}}


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["1.jpg", "2.jpg"])
        sheet.merge_range("C2:C3", "sky")
    assert tagged(read_labels(tmp_path / "a.xlsx")) == {"1.jpg": {"sky"}, "2.jpg": {"sky"}}


def test_worksheets_give_the_split_and_numbers_name_photos(tmp_path):
    header = ["id", "tags"]
    workbook(tmp_path / "a.xlsx", Train=[header, [1, "sky"]], Test=[header, [2, 7]], Notes=[["Hi"]])
    found = read_collection(write(tmp_path, photos("1.jpg 2.jpg")))
    assert (tagged(found, Split.TRAIN), tagged(found, Split.TEST)) == (
        {"1.jpg": {"sky"}},
        {"2.jpg": {"7"}},
    )


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [("XFD1000000", 1, "1,000,000 rows of 16,384 cells"), ("B2", "#N/A", "Cell B2 holds an error")],
)
def test_cells_that_would_fill_the_memory_or_vanish_are_refused(tmp_path, cell, value, cause):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "image")
        sheet.write_formula(cell, "=A1", value=value)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.json": '{"images": [\n'}, "Line 2 is not valid JSON"),
        ({"a.json": '{"images": [{}], "annotations": [], "categories": []}'}, "has no 'file_name'"),
        ({"1.xml": "<annotation>"}, "Not valid XML"),
        ({"1.xml": '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>'}, "entities"),
        ({"1.txt": f"2 {BOX}", "classes.txt": "cat\ndog"}, "class 2, which has no name"),
        ({"1.txt": f"0 {BOX}", "data.yaml": "names: [cat"}, r"data\.yaml: The classes"),
        ({"gt.txt": "1.jpg 0 1 0", "concepts.txt": "cat\ndog"}, "name its 3 concepts"),
    ],
)
def test_a_faulty_label_file_names_the_cause(tmp_path, files, cause):
    write(tmp_path, photos("1.jpg") | {f"truth/{name}": text for name, text in files.items()})
    with pytest.raises(InputError, match=cause):
        read_collection(tmp_path, train=tmp_path / "truth")


def test_every_alternative_can_be_chosen(tmp_path):
    tables = {"old.csv": "1.jpg,sky\n2.jpg,sky", "new.csv": "1.jpg,sea"}
    write(tmp_path, photos("cat/1.jpg dog/2.jpg") | tables)
    with pytest.raises(RivalLabels) as raised:
        read_collection(tmp_path)
    concepts = {
        each.id: read_collection(tmp_path, options=ReadingOptions(source=each.id)).labels.concepts
        for each in raised.value.alternatives
    }
    assert concepts == {
        "folders": ("cat", "dog"),
        "tables:new.csv": ("sea",),
        "tables:old.csv": ("sky",),
        "none": (),
    }


def test_folders_never_stand_in_for_a_faulty_label_table(tmp_path):
    write(tmp_path, photos("a/1.jpg b/2.jpg") | {"labels.csv": "image,place,mood\n1.jpg,sea,calm"})
    with pytest.raises(InputError, match=r"labels\.csv: It is not clear"):
        read_collection(tmp_path)


@pytest.mark.parametrize(
    ("separator", "used", "tags"),
    [("auto", "none", {"blue sky"}), ("spaces", "spaces", {"blue", "sky"})],
)
def test_the_user_can_say_what_separates_tags(tmp_path, separator, used, tags):
    write(tmp_path, {"1.jpg": "", "labels.csv": "image,tags\n1.jpg,blue sky"})
    found = read_collection(tmp_path, options=ReadingOptions(separator=separator))
    assert (found.separator, tagged(found)) == (used, {"1.jpg": tags})


def test_the_given_split_can_be_replaced(tmp_path):
    write(tmp_path, photos("1.jpg 2.jpg") | {"train.csv": "1.jpg,a", "test.csv": "2.jpg,a"})
    found = read_collection(tmp_path, options=ReadingOptions(split="seeded"), test_share=0)
    assert len(tagged(found, Split.TRAIN)) == 2


def test_a_full_stop_or_a_control_character_does_not_split_a_concept(tmp_path):
    write(tmp_path, photos("1.jpg 2.jpg") | {"a.csv": '1.jpg,"c++,sky."\n2.jpg,"sky\a,c"'})
    assert read_collection(tmp_path).labels.concepts == ("c", "c++", "sky")


def test_labels_alone_can_be_added_to_known_photos(tmp_path):
    found = read_collection(write(tmp_path, {"a.csv": "1.jpg,sky"}), known=["old/1.jpg"])
    assert tagged(found) == {"old/1.jpg": {"sky"}}


def test_the_four_formats_of_voc100_agree(real_data):
    images, folders = real_data / "voc100/images", list((real_data / "voc100/labels").iterdir())
    first, *others = (tagged(read_collection(images, train=folder)) for folder in folders)
    assert (len(first), first["2007_000032.jpg"]) == (100, {"aeroplane", "person"})
    assert others == [first] * 3


@pytest.mark.parametrize(
    ("folder", "concepts", "concept", "file", "is_positive"),
    [
        ("imageclef2011", 99, "Partylife", "trainset_*", lambda line: line.split()[1] == "1"),
        ("mirflickr", 6, "baby", "baby.txt", bool),
        ("voc2007-imagesets", 3, "cat", "cat_*", lambda line: "-1" not in line),
        ("roboflow", 5, "vest", "*/*.csv", lambda line: line.endswith("1")),
        ("kaggle-planet", 17, "water", "*.csv", lambda line: "water" in line),
    ],
)
def test_real_labels_without_their_photos(real_data, folder, concepts, concept, file, is_positive):
    path = real_data / "formats/labels" / folder
    found = read_labels(path)
    lines = [line for each in path.glob(file) for line in each.read_text().splitlines()]
    assert (len(found.labels.concepts), found.problems) == (concepts, ())
    assert sum(concept in tags for tags in tagged(found).values()) == sum(map(is_positive, lines))
