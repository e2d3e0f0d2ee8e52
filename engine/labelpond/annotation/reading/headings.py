"""The words that tables use for their columns, splits and ticks."""

import re

_PHOTO = r"(image|img|photo|picture|pic|file|bild|datei)s?(file)?(name|path|id)?|f?name|(rel)?path"
_TAGS = r"(label|tag|class|concept|keyword|category|word|annotation|attribute)(name)?\d*"
_TAG_LISTS = r"(label|tag|classe|concept|keyword|categorie|word|annotation|attribute)s|taglist"

PHOTO = re.compile(_PHOTO)
KEY = re.compile(rf"{_PHOTO}|id")
ROW_NUMBER = re.compile(r"|id|index|unnamed\d+")
TAGS = re.compile(f"{_TAGS}|{_TAG_LISTS}")
TAG_LISTS = re.compile(_TAG_LISTS)
SPLIT = re.compile(r"(data)?split|subset|set|partition|usage")
TOTAL = re.compile(r"(grand)?totals?|sum|count")
LABELS_NAME = re.compile(r"label|tag|annot|class|truth|instances", re.IGNORECASE)
PRESENCE = re.compile(r"confidence|present|value")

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
    return bool(pattern.fullmatch(plain(heading)))


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def part_named(path: str) -> str | None:
    """The part that a file's name gives, or else its nearest folder's."""
    for piece in reversed(path.split("/")):
        if parts := {PARTS[word] for word in words_in(piece) if word in PARTS}:
            return parts.pop() if len(parts) == 1 else None
    return None


def tick(cell: str) -> bool | None:
    """What a cell of a matrix says, or None if it is neither yes nor no."""
    try:
        return TICK_NUMBERS.get(float(cell.replace(",", ".").replace("−", "-")))
    except ValueError:
        return TICK_WORDS.get(cell.lower())
