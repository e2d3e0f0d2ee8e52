"""The forms in which an estimator is given tags, and gives them back."""

import sys
import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Targets:
    """Tags come as one class for each photo, as a list of tags for each, or as 0s and 1s."""

    form: Literal["classes", "lists", "indicators"]
    classes: np.ndarray
    dtype: np.dtype  # of the indicators

    @classmethod
    def read(cls, y: Any) -> tuple["Targets", np.ndarray]:
        """Return the form, and the tags as bools, photos by classes."""
        if y is None:
            raise ValueError("Tagger requires y to be passed, but the target y is None.")
        if _are_tag_lists(y):
            classes = np.array(sorted({tag for tags in y for tag in tags}))
            targets = cls("lists", classes, np.dtype(bool))
            return targets, targets.tags_in(y)
        values = y.toarray() if sparse.issparse(y) else np.asarray(y)
        if values.ndim == 2 and values.shape[1] > 1:
            if not np.isin(values, (0, 1)).all():
                raise ValueError("Unknown label type: a table of tags holds only 0 and 1.")
            classes = np.asarray(getattr(y, "columns", np.arange(values.shape[1])))
            return cls("indicators", classes, values.dtype), values.astype(bool)
        classes = np.unique(_single_classes(values))
        if len(classes) < 2:
            raise ValueError("The labels name only one class, and learning needs two.")
        targets = cls("classes", classes, values.dtype)
        return targets, targets.tags_in(values)

    def tags_in(self, y: Any) -> np.ndarray:
        """Return bools, photos by classes. Tags that are not among the classes are left out."""
        if self.form == "indicators":
            return (y.toarray() if sparse.issparse(y) else np.asarray(y)).astype(bool)
        if self.form == "classes":
            return np.asarray(y).reshape(-1, 1) == self.classes
        columns = {name: column for column, name in enumerate(self.classes.tolist())}
        tags = np.zeros((len(y), len(columns)), bool)
        for row, names in zip(tags, y, strict=True):
            row[[columns[name] for name in names if name in columns]] = True
        return tags

    def written(self, tags: np.ndarray) -> Any:
        """Return bools, photos by classes, in the form that the tags were given in."""
        if self.form == "indicators":
            return tags.astype(self.dtype)
        if self.form == "classes":
            return self.classes[tags.argmax(axis=1)]
        return [self.classes[row].tolist() for row in tags]


def from_sklearn(name: str, otherwise: type) -> Any:
    """Return scikit-learn's exception of this name if the program has imported it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def _are_tag_lists(y: Any) -> bool:
    if not isinstance(y, list | tuple) and getattr(y, "ndim", None) != 1:
        return False
    rows = list(y) if hasattr(y, "__iter__") else []
    if not rows or not all(isinstance(row, list | tuple | set | np.ndarray) for row in rows):
        return False
    has_names = any(isinstance(tag, str) for row in rows for tag in row)
    return has_names or isinstance(rows[0], set) or len(set(map(len, rows))) > 1


def _single_classes(values: np.ndarray) -> np.ndarray:
    """Check and flatten single classes, with the messages that scikit-learn's checks look for."""
    if values.ndim == 2:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, from_sklearn("DataConversionWarning", UserWarning), stacklevel=4)
    if values.dtype.kind in "fc" and not np.isfinite(values).all():
        raise ValueError("The labels contain NaN or inf.")
    if values.dtype.kind in "fc" and (values != values.round()).any():
        raise ValueError("Unknown label type: the labels are continuous, not classes.")
    return values.ravel()
