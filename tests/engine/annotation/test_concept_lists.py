import pytest

from labelpond.annotation.concept_lists import read_concepts
from labelpond.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "sky\nred car\ncafé\n",
        "\ufeffsky \r\n\r\n red car\r\ncafé",
        "sky, red car, café\n",
        "sky;red car;café;\n",
        "0\tsky\n1\tred car\n2\tcafé\n",
        "1. sky\n2. red car\n3. café\n",
        "Concept\nsky\nred car\ncafé\n",
        "Our tags\n\nid;Class name;note\n1;sky;blue, mostly\n2;red car;\n;;\n3;café;\n",
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    (tmp_path / "names.txt").write_text(text, encoding="utf-8")
    assert read_concepts(tmp_path / "names.txt") == ("sky", "red car", "café")


def test_a_heading_word_within_a_list_is_a_concept(tmp_path):
    (tmp_path / "names.txt").write_text("bottle\nlabel\ncork\n")
    assert read_concepts(tmp_path / "names.txt") == ("bottle", "label", "cork")


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,concept\n\n", "lists no concepts"), ("sky\ncar, red\n", "Line 2 has more")],
)
def test_an_unclear_list_is_refused(tmp_path, text, message):
    (tmp_path / "names.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_concepts(tmp_path / "names.txt")


def test_a_name_past_the_limit_is_refused(tmp_path):
    (tmp_path / "concepts.txt").write_text("sky\n" + "x" * 201)
    with pytest.raises(InputError, match="the limit is 200"):
        read_concepts(tmp_path / "concepts.txt")
