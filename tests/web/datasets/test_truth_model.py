"""Random series of changes, checked against a model made of plain dictionaries."""

import random
from contextlib import suppress
from copy import deepcopy

import pytest

from labelpond.annotation.labels import Answer
from labelpond.errors import InputError
from labelpond_web.datasets import changes, concepts, labelling, undoing
from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.models import changes as change_models
from labelpond_web.reviews.queues.corrections import apply_corrections
from labelpond_web.reviews.services import judge_photo, start_review

PHOTOS = [f"{name}.jpg" for name in "abcdef"]
NAMES = ["boat", "cloud", "sand", "sea", "sky"]  # in the files, and in the order of their ids
FILE_YES, PERSON_NO, PERSON_YES = (True, False), (False, True), (True, True)


class Model:
    """`state` maps ("cell", photo, id) to (is yes, is a person's), and other facts likewise."""

    def __init__(self):
        self.state = {("name", index): name for index, name in enumerate(NAMES)}
        self.steps = {}  # a change set's id: the states before and after it
        self.undoes = {}  # an undo's id: that of its target
        self.imports = []  # each as its source, its rows and its change set's id

    def target(self, concept):
        while (merged := self.state.get(("merged", concept))) is not None:
            concept = merged
        return concept

    def members(self, concept):
        return [each for each in range(len(NAMES)) if self.target(each) == concept]

    def in_use(self):
        own = (each for each in range(len(NAMES)) if self.target(each) == each)
        return [each for each in own if not self.state.get(("dropped", each))]

    def held(self, photo, concept, state=None):
        cells = ((state or self.state).get(("cell", photo, each)) for each in self.members(concept))
        return max(filter(None, cells), default=(False, False))

    def write(self, photo, concept, value):
        for each in self.members(concept):
            held = self.state.get(("cell", photo, each))
            if each == concept or (held and (value is None or held[0] > value[0])):
                self.state["cell", photo, each] = value

    def stands(self, change_id):
        return not any(self.stands(undo) for undo, to in self.undoes.items() if to == change_id)

    def merge_file(self, source, rows):
        earlier = [each for each in self.imports if each[0] == source and self.stands(each[2])]
        base = earlier[-1][1] if earlier else {}
        for photo, tags in rows.items():
            for concept in {self.target(each) for each in range(len(NAMES))}:
                says = bool(tags & set(self.members(concept)))
                said = bool(base[photo] & set(self.members(concept))) if photo in base else None
                is_yes, is_personal = self.held(photo, concept)
                if says not in (said, is_yes) and not is_personal:
                    self.write(photo, concept, FILE_YES if says else None)
        return earlier[-1][2] if earlier else None

    def tags(self):
        return {
            photo: {self.state["name", c] for c in self.in_use() if self.held(photo, c)[0]}
            for photo in PHOTOS
            if not self.state.get(("removed", photo))
        }


class Session:
    def __init__(self, seed, owner, picture, sent, finish_jobs, finished):
        self.rng, self.model, self.owner = random.Random(seed), Model(), owner
        self.sent, self.finish_jobs = sent, finish_jobs
        self.files = {"labels.csv": {photo: self.some_tags() for photo in PHOTOS}, "fixes.csv": {}}
        self.files["labels.csv"][PHOTOS[0]] = set(range(len(NAMES)))
        pictures = {photo: picture(index, 32) for index, photo in enumerate(PHOTOS)}
        first = sent(pictures | self.table("labels.csv"), preview=False, test_share=0.5)
        self.dataset = Dataset.objects.get(pk=first.dataset_id)
        self.model.merge_file("", self.files["labels.csv"])
        self.ids = dict(self.dataset.photos.values_list("path", "pk"))
        self.run, self.pending = finished(self.dataset, "frequency"), []

    def some_tags(self):
        return set(self.rng.sample(range(len(NAMES)), self.rng.randrange(3)))

    def table(self, source):
        lines = [["image", *NAMES]]
        for photo, tags in self.files[source].items():
            lines.append([photo, *(str(int(each in tags)) for each in range(len(NAMES)))])
        return {source: "\n".join(map(",".join, lines)).encode()}

    def pick(self, count=1):
        ids = self.rng.sample(self.model.in_use(), min(count, len(self.model.in_use())))
        return ids, [self.model.state["name", each] for each in ids]

    def preview_import(self):
        """The import is confirmed by a later step, after whatever else has changed meanwhile."""
        source, photo = self.rng.choice(list(self.files)), self.rng.choice(list(self.model.tags()))
        if self.rng.random() < 0.7 or not self.files[source]:
            self.files[source][photo] = self.some_tags()
        rows = {p: tags for p, tags in self.files[source].items() if p in self.model.tags()}
        if not any(rows.values()):  # a table with no tag is refused
            return
        imported = self.sent(self.table(source), self.dataset)

        def confirm():
            repeated, latest = self.model.merge_file(source, rows), self.dataset.changes.last()
            imports.confirm(imported)
            self.finish_jobs()
            made = self.dataset.changes.last()
            self.model.imports.append((source, rows, repeated if made == latest else made.pk))

        self.pending.append(confirm)

    def start_review(self):
        model, [concept], [name] = self.model, *self.pick()
        review = start_review(self.run, self.owner, [self.owner], "random", 1, seed=self.seed())
        verdict, then = review.verdicts.get(), deepcopy(model.state)
        photo, labelled = verdict.item.photo.path, set(verdict.item.labelled)
        assert labelled == model.tags()[photo]
        judge_photo(verdict, labelled ^ {name})
        kept = [each for each in model.in_use() if then["name", each] in labelled - {name}]

        def apply():
            target, wanted = model.target(concept), name not in labelled
            held, shown = model.held(photo, target), model.held(photo, target, then)
            is_open = target in model.in_use() and target not in map(model.target, kept)
            if is_open and wanted not in (held[0], shown[0]) and not (held[1] and held != shown):
                model.write(photo, target, PERSON_YES if wanted else PERSON_NO)
            with suppress(InputError):
                apply_corrections(review, self.owner)

        self.pending.append(apply)

    def seed(self):
        return self.rng.randrange(1000)

    def finish_pending(self):
        if self.pending:
            self.pending.pop(self.rng.randrange(len(self.pending)))()

    def answer(self):
        [concept], _ = self.pick()
        photo, is_yes = self.rng.choice(list(self.model.tags())), self.rng.random() < 0.5
        answers = {self.ids[photo]: Answer.YES if is_yes else Answer.NO}
        labelling.answer(self.dataset, self.owner, concept, answers)
        self.model.write(photo, concept, PERSON_YES if is_yes else PERSON_NO)

    def rename_or_merge(self):
        (kept, *merged), names = self.pick(self.rng.choice([1, 1, 2]))
        name = f"name {self.dataset.changes.count()}"
        concepts.rename(self.dataset, self.owner, names, name)
        self.model.state |= {("name", kept): name} | {("merged", each): kept for each in merged}

    def drop_or_remove(self):
        if self.rng.random() < 0.5 and len(self.model.in_use()) > 2:
            [concept], names = self.pick()
            concepts.drop(self.dataset, self.owner, names)
            self.model.state["dropped", concept] = True
        elif len(self.model.tags()) == len(PHOTOS):
            photo = self.rng.choice(PHOTOS)
            labelling.remove_photos(self.dataset, self.owner, [self.ids[photo]])
            self.model.state["removed", photo] = True

    def undo(self):
        model = self.model
        if standing := [pk for pk in model.steps if model.stands(pk)]:
            before, after = model.steps[pk := self.rng.choice(standing)]
            with suppress(InputError):  # when nothing of it is left
                model.undoes[undoing.undo(self.dataset.changes.get(pk=pk), self.owner).pk] = pk
            for key in after:
                if before.get(key) != after[key] == model.state.get(key):
                    model.state[key] = before.get(key)

    def step(self):
        actions = [self.preview_import, self.start_review, self.answer, self.undo, self.undo]
        actions += [self.finish_pending] * 3 + [self.rename_or_merge, self.drop_or_remove]
        before, latest = deepcopy(self.model.state), self.dataset.changes.last()
        self.rng.choice(actions)()
        if (made := self.dataset.changes.last()) != latest:
            self.model.steps[made.pk] = before, deepcopy(self.model.state)
        return made


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_changes_agrees_with_the_model(
    seed, owner, picture, sent, finish_jobs, finished, monkeypatch
):
    monkeypatch.setattr(changes, "SMALLEST_BACKLOG", 700)  # a snapshot every few changes
    monkeypatch.setattr(changes, "LARGEST_IN_ROW", 2)
    session, expected = Session(seed, owner, picture, sent, finish_jobs, finished), {}
    paths = {pk: path for path, pk in session.ids.items()}

    def tags_after(change):
        known = change.photo_truth().photo_labels
        return {paths[pk]: set(known.labels.tags_of(row)) for row, pk in enumerate(known.photo_ids)}

    for number in range(70):
        change = session.step()
        expected[change] = session.model.tags()
        assert tags_after(change) == expected[change], f"step {number}: {change}"
    assert {"import", "review", "undo"} <= {change.kind for change in expected}
    for change, tags in expected.items():  # as another process would read them
        monkeypatch.setattr(change_models, "remembered_truths", change_models.TruthCache())
        assert tags_after(change) == tags
