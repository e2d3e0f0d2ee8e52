"""The words that tables use for their columns, splits and ticks."""

import re

_PHOTO = r"(image|img|photo|picture|pic|file|bild|datei)s?(file)?(name|path|id|index)?"
_PHOTO += r"|f?name|(rel)?path"
_TAGS = r"(label|tag|class|concept|keyword|category|word|annotation|attribute|choice)(name)?\d*"
_TAG_LISTS = r"(label|tag|classe|concept|keyword|categorie|word|annotation|attribute|choice)s"

PHOTO = re.compile(_PHOTO)
KEY = re.compile(rf"{_PHOTO}|id")
ROW_NUMBER = re.compile(r"|id|index|unnamed\d+")
TAGS = re.compile(f"{_TAGS}|{_TAG_LISTS}|taglist")
TAG_LISTS = re.compile(f".*({_TAG_LISTS}|taglist)")
SPLIT = re.compile(r"(data)?split|subset|set|partition|usage")
TOTAL = re.compile(r"(grand)?totals?|sum|count")
LABELS_NAME = re.compile(r"label|tag|annot|class|truth|instances", re.IGNORECASE)
PRESENCE = re.compile(r"confidence|present|value")
PREDICTED = re.compile(r"pred.*")
LABEL_STUDIO = re.compile(r"annotationid|leadtime")
# Columns that describe the file or the work on it, and not what the photo shows.
BOOKKEEPING = re.compile(
    r"annotat(or|ionid)|(created|updated)at|leadtime|agreement|history|author|user|url|date|source"
    r"|(remark|note|comment)s?|description|(is)?(verified|reviewed|checked|labell?ed|approved)"
    r"|version|batch|weight|count|photographer|owner|camera|licen[cs]e|copyright|format"
)
POSITION = re.compile(r"gps.*|geo(data|tag)?|lat(itude)?|lo?ng?|longitude|alt(itude)?|coord.*")

NULL = "null"  # says that nobody has labelled the photo
MISSING = {"NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL", NULL}  # `NA` and `Nan` can be tags

PARTS = {
    **dict.fromkeys(("train", "training", "trainset", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "valset", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "testset", "eval", "holdout"), "test"),
}
# Columns that give the split as a tick: the part when ticked, and when not.
SPLIT_TICKS = {
    "isvalid": ("validation", "train"),
    "istest": ("test", "train"),
    "istrain": ("train", "test"),
}

TICK_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui"), True),
    **dict.fromkeys(("", "-", "false", "no", "n", "falsch", "faux", "nein", "non"), False),
}
TICK_NUMBERS: dict[float, bool] = {1: True, 0: False, -1: False}


def means(pattern: re.Pattern[str], heading: str) -> bool:
    """Tell whether a heading fits the pattern, whatever its letter case and punctuation."""
    return bool(pattern.fullmatch(plain(heading)))


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def part_named(path: str) -> str | None:
    """Find the part that a file's name gives, or else its nearest folder's."""
    for piece in reversed(path.split("/")):
        if parts := {PARTS[word] for word in words_in(piece) if word in PARTS}:
            return parts.pop() if len(parts) == 1 else None
    return None


def tick(cell: str) -> bool | None:
    """Tell what a cell of a matrix says, or None if it is neither yes nor no."""
    try:
        return TICK_NUMBERS.get(float(cell.replace(",", ".").replace("−", "-")))
    except ValueError:
        return TICK_WORDS.get(cell.lower())
