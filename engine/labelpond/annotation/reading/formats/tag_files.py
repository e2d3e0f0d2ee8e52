"""A text file of tags for each photo, as booru downloaders and taggers write."""

from collections.abc import Iterator

from labelpond.annotation.reading.formats.candidates import LabelCandidates, stem_of
from labelpond.annotation.reading.sheet import Entry, Sheet
from labelpond.annotation.reading.tag_lists import are_sentences, cut_cells
from labelpond.annotation.reading.text import read_text
from labelpond.errors import Problem


def find(candidates: LabelCandidates) -> Iterator[Sheet]:
    texts = {}
    for name in candidates.ending(".txt", ".tags", ".caption"):
        if candidates.index.has(stem_of(name)):
            with candidates.taking(name) as path:
                texts[name] = read_text(path).strip()
    separator = candidates.options.separator
    if separator == "auto" and are_sentences(texts.values()):
        reason = "It holds a sentence or numbers, not tags."
        candidates.problems += [Problem(name, reason) for name in texts]
        return
    lists = cut_cells(set(texts.values()), separator, candidates.known)
    entries = [(name, Entry(0, stem_of(name), lists.tags[text])) for name, text in texts.items()]
    note = f"Each photo's tags are read from its text file, {lists.description}."
    yield from candidates.sheets_by_folder(entries, note, lists.separator)
