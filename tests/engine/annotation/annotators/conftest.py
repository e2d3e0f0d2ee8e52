import numpy as np
import pytest

from labelpond.annotation import pretrained
from tests.engine.annotation.samples import meaning


@pytest.fixture(autouse=True)
def _text_tower(monkeypatch):
    monkeypatch.setattr(
        pretrained, "embed_texts", lambda texts, *_: np.array([meaning(text) for text in texts])
    )
