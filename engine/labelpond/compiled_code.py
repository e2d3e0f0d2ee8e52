"""Where numba keeps the code that it compiles."""

import os
from pathlib import Path


def choose_cache_folder() -> None:
    """Give numba a folder if it cannot write beside the source, or it may fail to load."""
    if os.environ.get("NUMBA_CACHE_DIR") or os.access(Path(__file__).parent, os.W_OK):
        return
    import atexit
    import shutil
    import tempfile

    from labelpond.home import home_folder

    try:
        folder = home_folder() / "compiled"
        folder.mkdir(exist_ok=True)
    except (OSError, RuntimeError):  # there is no home either
        folder = Path(tempfile.mkdtemp(prefix="labelpond-compiled-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
