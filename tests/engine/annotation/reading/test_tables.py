import pytest

from labelpond.annotation.reading.cells import read_rows
from labelpond.annotation.reading.tables import Hints, read_table
from labelpond.errors import InputError

CLEAN = 'image,labels\na.jpg,"café,NA"\nb.jpg,NA\nc.jpg,\n'
EXPECTED = {"a.jpg": {"café", "NA"}, "b.jpg": {"NA"}, "c.jpg": set()}
SAME_LABELS = {
    "semicolons": "image;labels\r\na.jpg;café,NA\r\nb.jpg;NA\r\nc.jpg;\r\n",
    "tabs and bars": "File Name\tTags\na.jpg\tcafé | NA\nb.jpg\tNA\nc.jpg\n",
    "title": "sep=,\nOur labels, 2nd try\n,\n" + CLEAN.replace("\nb", "\n\n,\nb"),
    "no header": "a.jpg,café,NA\nb.jpg,NA\nc.jpg\n",
    "spaces alone": "a.jpg café NA\nb.jpg NA\nc.jpg\n",
    "unquoted": CLEAN.replace('"', ""),
    "lines in a cell": CLEAN.replace("é,", "é\n"),
    "pandas": ",image,labels\n0,a.jpg,\"['café', 'NA']\"\n1,b.jpg,['NA']\n2,c.jpg,[]\n",
    "a row a tag": "label,image\ncafé,a.jpg\nNA,a.jpg\nNA,b.jpg\n,c.jpg\n",
    "confidence": "image,label,confidence\na.jpg,café,1\na.jpg,NA,1\nb.jpg,NA,1\nc.jpg,NA,0\n",
    "a column a tag": "image,tag 1,tag 2,by\na.jpg,café,NA,me\nb.jpg,NA,,me\nc.jpg,,,me\n",
    "other headings": "foto,stichworte\na.jpg,café;NA\nb.jpg,NA\nc.jpg,\n",
    "matrix": "filename, café, NA\na.jpg, 1, 1\nb.jpg, 0, 1\nc.jpg, 0, 0\n",
    "signs": ",café,NA,width\na.jpg,+1,1.0,640\nb.jpg,-1,1.0,640\nc.jpg,-1,-1,480\n",
    "totals": "image;café;NA\na.jpg;1,00;1E+00\nb.jpg;0;1\nc.jpg;0;0\nTotal;1;2\n",
    "an extra column": "a.jpg,café|NA,checked\nb.jpg,NA,checked\nc.jpg,,checked\n",
    "extra numbers": "1,a.jpg,café,NA,640\n2,b.jpg,NA,,480\n3,c.jpg,,,2021-03-04\n",
    "any heading": "image,Finding,Follow-up #,age\na.jpg,café|NA,0,50\nb.jpg,NA,1,4\nc.jpg,,1,7\n",
    "a heading's end": "image,ward,True Label\na.jpg,x1,café|NA\nb.jpg,y2,NA\nc.jpg,z3,\n",
    "a column of ones": "image,motiv,seen\na.jpg,café;NA,1\nb.jpg,NA,1\nc.jpg,,1\n",
    "ones in a matrix": "image,café,NA,annotator\na.jpg,1,1,1\nb.jpg,0,1,1\nc.jpg,0,0,1\n",
    "missing values": "image,labels\na.jpg,café\uff0cNA\nb.jpg,NA\u3001N/A\nc.jpg,NaN\n",
    "crosses": "image;café;NA\na.jpg;x;TRUE\nb.jpg;;X\nc.jpg;;\n",
}


def entries_of(path, **hints):
    return read_table(path.name, read_rows(path, Hints().is_key), Hints(**hints)).entries


@pytest.fixture
def read(tmp_path):
    def tags_by_photo(text, encoding="utf-8", **options):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        tags = {}
        for entry in entries_of(tmp_path / "labels.csv", **options):
            tags.setdefault(entry.photo, set()).update(entry.tags)
        return tags

    return tags_by_photo


@pytest.mark.parametrize("form", SAME_LABELS)
def test_every_form_gives_the_same_labels(read, form):
    assert read(SAME_LABELS[form]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_gives_the_same_labels(read, encoding):
    assert read(CLEAN, encoding) == EXPECTED


def test_utf8_wins_even_where_it_does_not_look_like_prose(read):
    text = "image,labels\n" + "".join(f"{number}.jpg,✅\n" for number in range(20))
    assert read(text)["0.jpg"] == {"✅"}


@pytest.mark.parametrize(
    ("encoding", "tags"),
    [
        ("cp1251", "Москва море небо"),
        ("cp1252", "São ação forêt niño Größe blåbær"),
        ("cp1250", "żółć łąka książka"),
        ("cp1253", "θάλασσα ουρανός"),
        ("gbk", "海 天空 草地 狗"),
    ],
)
def test_other_code_pages_are_decoded(read, encoding, tags):
    expected = {f"{number}.jpg": {tag} for number, tag in enumerate(tags.split())}
    text = "".join(f"{photo},{tag}\n" for photo, (tag,) in expected.items())
    assert read(text, encoding) == expected


@pytest.mark.parametrize(
    "cells",
    [
        {"solo, smile, ;d": "solo/smile/;d", "solo, :|": "solo/:|", "long hair": "long hair"},
        {"sea,sky": "sea/sky", "animal|cat,sky": "animal|cat/sky"},
        {"bird|gull,place|coast": "bird|gull/place|coast", "bird|tern": "bird|tern"},
        {"animal|cat; sky": "animal|cat/sky", "sky; animal|dog": "sky/animal|dog"},
        {"sea,sky": "sea/sky", "sky|sea": "sky/sea", "sea,sun": "sea/sun"},
        {"sea|sky": "sea/sky", "dog|tree": "dog/tree", "cat;sun": "cat/sun"},
        {"a1 b1": "a1/b1", "b1 c1": "b1/c1", "c1 a1": "c1/a1", "a1 b1;c1": "a1/b1/c1"},
    ],
)
def test_faces_trees_and_stray_marks_do_not_change_how_a_table_is_cut(read, cells):
    text = "image\ttags\n" + "".join(f"{n}.jpg\t{cell}\n" for n, cell in enumerate(cells))
    assert list(read(text).values()) == [set(tags.split("/")) for tags in cells.values()]


def test_spaces_separate_words_that_recombine(read):
    tags = read("image,tags\na.jpg,sky sea\nb.jpg,sky tree\nc.jpg,sea tree sky\n")
    assert tags["a.jpg"] == {"sky", "sea"}
    tags = read("image,tags\na.jpg,polar bear\nb.jpg,bear\nc.jpg,blue sky\n")
    assert tags["a.jpg"] == {"polar bear"}


def test_a_comma_belongs_to_a_tag_only_where_another_separator_is_usual(read):
    tags = read("image\ttags\na.jpg\tParis, France|sky\nb.jpg\tRome, Italy\n")
    assert tags["b.jpg"] == {"Rome, Italy"}
    tags = read("image\ttags\na.jpg\tsky,sea;sun\nb.jpg\tsky,sun\nc.jpg\tsea,sun\n")
    assert (tags["a.jpg"], tags["b.jpg"]) == ({"sky", "sea", "sun"}, {"sky", "sun"})


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("image,\tlabels\n1,sky\n2,sea\n", {"1": {"sky"}, "2": {"sea"}}),
        ("image;,sky,sea\n1,1,0\n2,0,1\n", {"1": {"sky"}, "2": {"sea"}}),
        ("sky\tsea,a.jpg\n", {"a.jpg": {"sky", "sea"}}),
        ("sky,sea;a.jpg\nsky,sun;b.jpg\n", {"a.jpg": {"sky", "sea"}, "b.jpg": {"sky", "sun"}}),
    ],
)
def test_another_mark_does_not_outvote_the_delimiter_of_a_small_table(read, text, tags):
    assert read(text) == tags


def test_training_concepts_settle_a_small_table(read):
    text = "image,tags\na.jpg,blue sky\n"
    assert read(text, known={"blue", "sky"}) == {"a.jpg": {"blue", "sky"}}
    assert read(text, known={"blue sky", "blue", "sky"}) == {"a.jpg": {"blue sky"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("image,labels\n", "no rows"),
        ("a.jpg\nb.jpg\n", "no column of labels"),
        ("colour,size\nred,big\n", "No column names the photos"),
        ("a.jpg,1,0\nb.jpg,0,1\n", "no header row"),
        ("a.jpg -1\nb.jpg 1\n", "no header row"),
        ("image,place,mood\na.jpg,sea,calm\n", "not clear which column.*'place', 'mood'"),
        ("image,sky,sea\na.jpg,1,0\nb.jpg,0,?\nc.jpg,1,1\n", r"Line 3 has '\?' under 'sea'"),
        ('image,labels\na.jpg,"sky\nb.jpg,sea\n', "Line 2 opens a quotation mark"),
        ("image,labels,split\na.jpg,sky,train\nb.jpg,sea,tset\n", "Line 3 has the split 'tset'"),
        ("image,patient id,age\na.jpg,P1,50\nb.jpg,P2,50\n", "not clear which column"),
        ('image,labels\na.jpg,"{""choices"": [sea]}"\n', "not valid JSON"),
        ("image,seen\na.jpg,1\nb.jpg,1\n", "not clear which column"),
        ("image,text\na.jpg,a dog on a beach\nb.jpg,the sea at night\n", "holds sentences"),
        ("1.jpg,cat,Ann\n2.jpg,dog,Bo\n3.jpg,cat,Bo\n4.jpg,ox,Ann\n", "whether 'Ann' is a tag"),
        ("PK\3\4\0\0", "Not a text table"),
    ],
)
def test_what_cannot_be_read_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_real_tables_without_their_photos(real_data):
    folder = real_data / "formats/labels"
    planet = entries_of(folder / "kaggle-planet/train_v2.csv")[0]
    assert (planet.photo, planet.tags) == ("train_0", ("haze", "primary"))
    roboflow = entries_of(folder / "roboflow/train/_classes.csv")[0]
    assert roboflow.tags == ("helmet", "person", "vest")
