import io
import json
import zipfile

import numpy as np
import pytest
from scipy import sparse

from labelpond.annotation.concepts import ConceptTree
from labelpond.annotation.exporting import EXPORT_FORMATS, ExportedSource, LabelExport
from labelpond.annotation.labels import Answer, Labels, Split
from labelpond.annotation.reading import read_collection
from labelpond.errors import InputError
from tests.label_files import photos, write

ODD = [
    "=1+1",
    "<b>&",
    "Paris, France",
    "a;b",
    ";d",
    ":|",
    "NaN",
    "007",
    "[x]",
    'say "hi"',
    "猫、犬",
]
TREES = [("animal", "bird", "crane"), ("machine", "crane"), ("AC/DC",), ("blue sky",), ("'-x",)]
TREE = ConceptTree.of_paths([*((name,) for name in ODD), *TREES])
PHOTOS = ["-a b.jpg", "x.jpg", "x.png", "é/x.v2.jpg", *(f"{n:03}/1.jpg" for n in range(30))]


def random_export(seed):
    random, shape = np.random.default_rng(seed), (len(PHOTOS), len(TREE))
    stated = random.choice([0, *Answer], shape, p=[0.7, 0.05, 0.05, 0.05, 0.15]).astype(np.int8)
    defaults = random.choice([Answer.UNKNOWN, Answer.ABSENT, Answer.NO], (4, len(TREE)))
    defaults[0], defaults[1] = Answer.UNKNOWN, Answer.NO
    rows, split = random.integers(0, 4, shape[0]), random.integers(1, 3, shape[0]).astype(np.uint8)
    stated[0], stated[-2:], rows[-2:], split[-1] = Answer.YES, 0, (1, 0), Split.UNLABELLED
    split[0] = Split.TRAIN
    labels = Labels(TREE, sparse.csr_array(stated), split, defaults.astype(np.int8), rows)
    sources = sparse.csr_array(random.integers(0, 3, shape).astype(np.int8))
    metadata = [{"camera": f"={row % 3}", "category": "x", "Split": "y"} for row in range(shape[0])]
    return LabelExport(
        PHOTOS, labels, sources, sparse.csr_array(random.random(shape) < 0.3), metadata
    )


def written(format, export):
    EXPORT_FORMATS[format].write(file := io.BytesIO(), export)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_every_answer_and_side_reads_back_and_a_runs_tags_do_not(tmp_path, format, seed):
    export, folder = random_export(seed), EXPORT_FORMATS[format].photo_folder
    write(tmp_path, photos(*(folder + photo for photo in PHOTOS)))
    if format == "xmp":
        zipfile.ZipFile(io.BytesIO(written(format, export))).extractall(tmp_path)
    else:
        (tmp_path / EXPORT_FORMATS[format].file_name).write_bytes(written(format, export))
    found = read_collection(tmp_path, test_share=0)
    assert found.problems == ()
    labels = found.labels.take(np.array([found.photos.index(folder + photo) for photo in PHOTOS]))
    paths = [TREE.path(column) for column in range(len(TREE))]
    assert sorted(map(labels.tree.path, range(len(labels.tree)))) == sorted(paths)
    answers = labels.answers([labels.tree.at(path) for path in paths])
    assert answers.tolist() == export.labels.answers().tolist()
    assert labels.split.tolist() == export.labels.split.tolist()
    if format != "xmp":
        assert found.metadata[f"{folder}x.jpg"] == {
            "camera": "=1",
            "category": "x",
            "meta Split": "y",
        }


def test_a_run_fills_exactly_the_cells_that_people_left_open():
    export = random_export(0)
    is_filled = export.run_tags.toarray() & (export.labels.answers() < Answer.NO)
    filled = [record.lists.get("from_run", []) for record in export.records()]
    assert filled == [list(np.array(TREE.path_names)[row]) for row in is_filled]


@pytest.fixture
def small():
    """People said that a.jpg has sky and no sea. Nobody has looked at b.jpg."""
    tags, split = np.array([[1, 0], [0, 0]], bool), np.array([1, 0], np.uint8)
    sources = sparse.csr_array(np.array([[ExportedSource.PERSON, 0], [0, 0]], np.int8))
    run_tags = sparse.csr_array(np.array([[1, 1], [1, 1]], bool))
    labels = Labels.from_tags(["sky", "sea"], tags, split)
    return LabelExport(["a.jpg", "b.jpg"], labels, sources, run_tags)


def test_peoples_answers_win_and_each_source_is_marked(small):
    assert written("csv", small).decode().splitlines() == [
        "image,labels,split,unlisted,from_person,from_run",
        "a.jpg,sky,train,no,sky,",
        'b.jpg,"sky, sea",,unknown,,"sky, sea"',
    ]
    assert json.loads(written("fiftyone", small))["labels"]["a"] == [
        {"label": "sky", "attributes": {"source": "person"}}
    ]
    tasks = json.loads(written("label-studio", small))
    assert [(len(t["annotations"]), len(t["predictions"])) for t in tasks] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_photos_with_no_concepts_can_be_exported(format):
    labels = Labels.from_tags([], np.zeros((1, 0), bool), np.zeros(1, np.uint8))
    content = written(format, LabelExport(["a.jpg"], labels))
    assert content.startswith(b"PK") or (b"a.jpg" in content and b"unknown" in content)


def test_excel_refuses_what_a_cell_would_cut_short():
    names = [f"concept {number}" for number in range(4000)]
    labels = Labels.from_tags(names, np.ones((1, 4000), bool), np.ones(1, np.uint8))
    with pytest.raises(InputError, match="more labels than fit"):
        written("xlsx", LabelExport(["a.jpg"], labels))
