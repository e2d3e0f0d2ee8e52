"""Records what a release stores, as a tiny installation of synthetic data.

Run it once, at the release: `python -m tests.released.record tests/released/VERSION`.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django

from tests.tiny_weights import write_tiny_weights


def record(folder, scratch):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ["LABELPOND_WEIGHTS"] = str(write_tiny_weights(scratch / "weights"))
    django.setup()
    from django.conf import settings
    from django.core.management import call_command

    from labelpond_web.operations.backup import back_up
    from tests.released.installation import answers, fill

    call_command("migrate", verbosity=0)
    fill(scratch)
    back_up(scratch / "stored" / "backup")
    shutil.copytree(settings.HOME / "dataset-vectors", scratch / "stored" / "dataset-vectors")
    folder.mkdir()
    shutil.make_archive(folder / "stored", "xztar", scratch / "stored", owner="root", group="root")
    lines = (f"{json.dumps(url)}: {json.dumps(answer)}" for url, answer in answers().items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        record(Path(sys.argv[1]).resolve(), Path(name))
