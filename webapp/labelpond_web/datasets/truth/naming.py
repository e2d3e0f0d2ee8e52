"""Finding the concepts that a file, a run or a person names."""

from collections import Counter
from collections.abc import Sequence

from labelpond.annotation.concepts import PATH_SEPARATOR, ConceptTree
from labelpond.annotation.spelling import check_tag_length, folded, tidied
from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond_web.datasets.truth.vocabulary import ConceptRecord, Records, Vocabulary


def checked_name(name: str) -> str:
    check_tag_length(name := tidied(name))
    if not name:
        raise InputError("Give the concept a name.")
    return name


class ConceptFinder:
    """It finds concepts by any name that they have had, and collects those that it has to make."""

    def __init__(self, vocabulary: Vocabulary, *, finds_dropped: bool = False) -> None:
        self.vocabulary, self.finds_dropped = vocabulary, finds_dropped
        self._made: dict[tuple[int | None, str], tuple[int, ConceptRecord]] = {}

    @property
    def new_records(self) -> Records:
        return dict(self._made.values())

    def find(self, title: str) -> int | None:
        """A title is a name or, as in "machine|crane", a path."""
        found = self._child(None, title, anywhere=True)
        if found is None and PATH_SEPARATOR in title:
            for name in title.split(PATH_SEPARATOR):
                if (found := self._child(found, name, anywhere=False)) is None:
                    break
        return found

    def find_or_make(self, title: str) -> int:
        found = self.find(title)
        return self.child(None, title) if found is None else found

    def child(self, parent: int | None, name: str) -> int:
        """Find or make the concept of this name under `parent`."""
        found = self._child(parent, name, anywhere=False)
        return self._make(parent, name) if found is None else found

    def ids_for(self, tree: ConceptTree) -> list[int]:
        """Find or make each of another tree's concepts."""
        ids: dict[int | None, int] = {}
        uses = Counter(folded(concept.name) for concept in tree.concepts)
        for column in range(len(tree)):
            for each in [*reversed(tree.ancestors(column)), column]:
                if each not in ids:
                    name, parent = tree.concepts[each].name, ids.get(tree.concepts[each].parent)
                    # A file that knows no tree may name a concept that has been nested here.
                    is_alone = parent is None and uses[folded(name)] == 1
                    ids[each] = self.find_or_make(name) if is_alone else self.child(parent, name)
        return [ids[column] for column in range(len(tree))]

    def _child(self, parent: int | None, name: str, anywhere: bool) -> int | None:
        """With `anywhere`, a name that one concept alone has is found under any parent."""
        vocabulary = self.vocabulary
        if made := self._made.get((parent, folded(name))):
            return made[0]
        named = vocabulary.ids_named(name)
        in_use = [each for each in named if vocabulary.is_in_use(each)]
        dropped = [each for each in named if each not in in_use] if self.finds_dropped else []
        for candidates in (in_use, dropped):
            here = [each for each in candidates if vocabulary.parent(each) == parent]
            here += [each for each in candidates if parent in self._former_parents(each)]
            if here or (anywhere and len(set(map(vocabulary.target, candidates))) == 1):
                target = int(vocabulary.targets[(here or candidates)[0]])
                if vocabulary.records[target]:
                    return target
        return None

    def _former_parents(self, concept_id: int) -> Sequence[int | None]:
        record = self.vocabulary[concept_id]
        return [self.vocabulary.target(each) for each in (record.parent, *record.former_parents)]

    def _make(self, parent: int | None, name: str) -> int:
        count = len(self.vocabulary.ids) + len(self._made) + 1
        limits().check("concepts", count, f"The dataset would have {count:,} concepts")
        concept_id = self.vocabulary.next_id + len(self._made)
        self._made[parent, folded(name)] = concept_id, ConceptRecord(checked_name(name), parent)
        return concept_id


class RunConcepts:
    """It finds today's concepts by the names that they had for a run or a review."""

    def __init__(self, then: Vocabulary, now: Vocabulary) -> None:
        self.then, self.now = ConceptFinder(then), ConceptFinder(now)

    def find(self, title: str) -> int | None:
        """Return the id of the concept with this title, or None if it has been dropped since."""
        if (concept_id := self.then.find(title)) is None:
            return self.now.find(title)
        vocabulary = self.now.vocabulary
        return vocabulary.target(concept_id) if vocabulary.is_in_use(concept_id) else None

    def is_new(self, title: str) -> bool:
        return self.then.find(title) is None and self.now.find(title) is None
