import numpy as np
import pytest

from labelpond.annotation.export import write_tags
from labelpond.annotation.prediction import Prediction
from labelpond.annotation.reading import read_labels
from tests.label_files import paths_by_photo


@pytest.mark.parametrize(
    ("rows", "second_line"),
    [
        ([["bird|gull", "place|coast"], ["bird|tern"]], '0.jpg,"bird|gull,place|coast"'),
        ([["bird|gull"], ["place|coast"]], '0.jpg,"[""bird|gull""]"'),
        ([["red car"], ["red bus"], ["blue car"]], '0.jpg,"[""red car""]"'),
        ([["Paris, France", "sky"], ["sky"]], '0.jpg,"Paris, France;sky"'),
        ([["blue sky", "sea"], []], '0.jpg,"blue sky,sea"'),
    ],
)
def test_a_runs_table_of_tags_reads_back(tmp_path, rows, second_line):
    concepts = tuple(dict.fromkeys(tag for row in rows for tag in row))
    decided = np.array([[concept in row for concept in concepts] for row in rows])
    photos = [f"{number}.jpg" for number in range(len(rows))]
    write_tags(
        path := tmp_path / "tags.csv", photos, Prediction(concepts, decided * 1.0, decided), {}
    )
    assert path.read_text().splitlines()[1] == second_line
    assert list(paths_by_photo(read_labels(path)).values()) == list(map(set, rows))
