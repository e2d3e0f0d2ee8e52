"""Where Labelpond keeps its state."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """Return `LABELPOND_HOME`, or the user's data folder.

    It is created private: it holds users' data.
    """
    chosen = os.environ.get("LABELPOND_HOME") or platformdirs.user_data_dir("labelpond")
    folder = Path(chosen).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
