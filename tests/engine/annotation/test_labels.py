import numpy as np
import pytest

from labelpond.annotation.concepts import Concept, ConceptTree
from labelpond.annotation.labels import Answer, Labels, stated_answers

UNKNOWN, ABSENT, NO, YES = Answer
PATHS = [("animal", "bird", "crane"), ("machine", "Crane"), ("Animal", "dog")]


def test_concepts_that_share_a_name_are_titled_by_their_paths():
    tree = ConceptTree.of_paths(PATHS)
    assert tree.titles == ("animal", "bird", "animal|bird|crane", "machine", "machine|Crane", "dog")
    assert [tree.at(path) for path in [*PATHS, ("crane",)]] == [2, 4, 5, None]


def test_a_name_outranks_another_concepts_synonym():
    tree = ConceptTree((Concept("sea"), Concept("lake", synonyms=("Sea", "pond"))))
    assert [tree.at([name]) for name in ("SEA", "pond")] == [0, 1]


@pytest.mark.parametrize("absent", [NO, ABSENT])
def test_an_unlabelled_photo_is_unknown_throughout(absent):
    labels = Labels.from_tags("ab", np.array([[1, 0], [0, 0], [0, 0]]), np.array([1, 2, 0]), absent)
    assert labels.answers().tolist() == [[YES, absent], [absent, absent], [UNKNOWN, UNKNOWN]]
    assert labels.take(np.array([2, 0])).answers([1]).tolist() == [[UNKNOWN], [absent]]


def test_the_last_answer_for_a_cell_counts():
    stated = stated_answers([1, 0, 1, 0, 0], [1, 0, 1, 1, 1], [YES, YES, NO, YES, 0], (2, 2))
    assert (stated.toarray().tolist(), stated.nnz) == ([[YES, 0], [0, NO]], 2)
    assert stated_answers([], [], YES, (3, 0)).shape == (3, 0)


def test_a_yes_rises_through_the_tree_and_a_no_descends():
    # The columns are animal, bird, crane, machine, crane and dog.
    cells = [(0, 2, YES), (1, 0, NO), (2, 0, NO), (2, 5, YES), (3, 5, UNKNOWN)]
    defaults = np.array([[UNKNOWN] * 6, [UNKNOWN, UNKNOWN, NO, UNKNOWN, UNKNOWN, NO]], np.int8)
    stated = stated_answers(*np.transpose(cells), (5, 6))
    tree = ConceptTree.of_paths(PATHS)
    labels = Labels(tree, stated, np.ones(5, np.uint8), defaults, np.array([0, 0, 0, 1, 1]))
    expected = [
        [YES, YES, YES, UNKNOWN, UNKNOWN, UNKNOWN],
        [NO, NO, NO, UNKNOWN, UNKNOWN, NO],
        [YES, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, YES],
        [ABSENT, ABSENT, NO, UNKNOWN, UNKNOWN, UNKNOWN],
        [ABSENT, ABSENT, NO, UNKNOWN, UNKNOWN, NO],
    ]
    assert labels.answers().tolist() == expected
    assert labels.answers([2, 0]).tolist() == [[row[2], row[0]] for row in expected]
    assert np.array_equal(labels.tags, np.equal(expected, YES))
    assert labels.tags_of(0) == ["animal", "bird", "animal|bird|crane"]
