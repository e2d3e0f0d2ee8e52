"""Listing and downloading a model's files on the Hugging Face hub."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labelpond.errors import InputError
from labelpond.progress import Progress

# Neither code nor pickles are ever fetched.
WANTED = re.compile(
    r"(preprocessor_)?config\.json|(spiece|tokenizer)\.model"
    r"|model(-\d+-of-\d+)?\.safetensors(\.index\.json)?"
)
ADVICE = (
    "Set LABELPOND_WEIGHTS to a folder that holds a copy of it, or choose the classic preset, "
    "which needs no download."
)


def list_files(repository: str, revision: str) -> tuple[str, list[str]]:
    """Return the commit that the revision names now, and the files that running it needs."""
    from huggingface_hub import model_info

    try:
        info = model_info(repository, revision=revision)
    except Exception as error:  # the hub's transports share no narrower class
        raise _refusal(repository, error) from error
    names = (sibling.rfilename for sibling in info.siblings or ())
    return str(info.sha), sorted(filter(WANTED.fullmatch, names))


def is_cached(repository: str, commit: str, name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(repository, name, revision=commit), str)


def download(repository: str, commit: str, name: str, progress: Progress) -> Path:
    """Return the file's path in the client's cache. An error that `progress` raises stops it."""
    from huggingface_hub import hf_hub_download

    bar = _reporting_bar(progress)
    try:
        with _over_plain_http():
            return Path(hf_hub_download(repository, name, revision=commit, tqdm_class=bar))
    except Exception as error:
        if error is bar.interruption:
            raise
        raise _refusal(repository, error) from error


def _refusal(repository: str, error: Exception) -> InputError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        cause = "The hub has no such model or revision, or it needs a token in HF_TOKEN"
    else:
        cause = getattr(error, "strerror", None) or "The network or the hub cannot be reached"
    return InputError(f"Could not download {repository}. {cause}. {ADVICE}")


@contextmanager
def _over_plain_http() -> Iterator[None]:
    """Turn the client's Xet transfers off for a while.

    Xet reports progress from threads of its own, so nothing could cancel its downloads.
    """
    from huggingface_hub import constants

    before, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = before


def _reporting_bar(progress: Progress) -> Any:
    """Return a tqdm class, through which the hub's client reports to `progress`."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        interruption: Exception | None = None

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            try:
                progress(min(1, self.n / self.total) if self.total else 0)
            except Exception as error:
                Bar.interruption = error
                raise

    return Bar
