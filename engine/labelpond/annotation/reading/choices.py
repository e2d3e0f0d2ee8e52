"""Which of the labels found in an upload to use."""

from dataclasses import dataclass

from labelpond.annotation.reading.formats import FORMATS, LabelFormat
from labelpond.annotation.reading.headings import LABELS_NAME, words_in
from labelpond.annotation.reading.matching import LabelSource
from labelpond.annotation.reading.options import Alternative, RivalLabels
from labelpond.errors import InputError

NO_LABELS = "none"
# Downloaded photos often carry a few stray keywords, and tagged albums are often in folders.
FOLDERS_WEIGHT = 0.25
MOST_SINGLE_FILES = 20


@dataclass(frozen=True)
class SourceChoice:
    alternative: Alternative
    sources: list[LabelSource]
    rivals: tuple[str, str] | None = None  # two files that label the same photos


def choices_among(found: dict[str, list[LabelSource]]) -> list[SourceChoice]:
    """List the likeliest first: each format as a whole, then single files, then no labels."""
    wholes, singles = [], []
    for format, sources in found.items():
        chosen = _chosen(sources)
        rivals = _rivals(chosen)
        if chosen:
            wholes.append(_choice(format, _title(FORMATS[format], chosen), chosen, rivals))
        if sources != chosen or rivals:
            singles += [_choice(f"{format}:{s.name}", s.name, [s]) for s in sources]
    wholes.sort(key=_likelihood, reverse=True)
    return [*wholes, *singles[:MOST_SINGLE_FILES], _choice(NO_LABELS, "No labels", [])]


def pick(choices: list[SourceChoice], wanted: str | None) -> SourceChoice:
    """Return the choice with the wanted id, or else the likeliest if none is named."""
    choice = next((each for each in choices if wanted in (None, each.alternative.id)), None)
    if choice is None:
        raise InputError(f"The upload has no labels called {wanted!r}.")
    if choice.rivals:
        message = "{} and {} label the same photos. Keep one, or name them train and test."
        raise RivalLabels(message.format(*choice.rivals), offered(choices))
    return choice


def offered(choices: list[SourceChoice]) -> tuple[Alternative, ...]:
    return tuple(choice.alternative for choice in choices if not choice.rivals)


def _title(format: LabelFormat, sources: list[LabelSource]) -> str:
    if format.is_incidental:
        return format.title
    names = ", ".join(source.name for source in sources[:3])
    return f"{format.title} ({names}, …)" if len(sources) > 3 else f"{format.title} ({names})"


def _choice(
    id: str, title: str, sources: list[LabelSource], rivals: tuple[str, str] | None = None
) -> SourceChoice:
    photos = set().union(*(source.rows for source in sources))
    return SourceChoice(Alternative(id, title, len(photos)), sources, rivals)


def _likelihood(choice: SourceChoice) -> tuple[bool, float]:
    format = choice.alternative.id
    weight = FOLDERS_WEIGHT if format == "folders" else 1
    return not FORMATS[format].is_incidental, choice.alternative.photos * weight


def _chosen(sources: list[LabelSource]) -> list[LabelSource]:
    """Take the files named for a part and, unless one is for training, the best of the rest."""
    named = [source for source in sources if source.part]
    if any(source.part == "train" for source in named):
        return named
    unnamed = [s for s in sources if not s.part and "submission" not in words_in(s.name)]
    preferred = [source for source in unnamed if LABELS_NAME.search(source.name)]
    taken = set().union(*(source.rows for source in preferred))
    return [s for s in unnamed if s in preferred or taken.isdisjoint(s.rows)] + named


def _rivals(sources: list[LabelSource]) -> tuple[str, str] | None:
    owners: dict[int, str] = {}
    for source in sources:
        for row in () if source.part else source.rows:
            if owners.setdefault(row, source.name) != source.name:
                return owners[row], source.name
    return None
