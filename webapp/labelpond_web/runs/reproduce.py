"""Doing a run again: in the launch form, or on the command line."""

import shlex
from urllib.parse import urlencode

from django.urls import reverse

from labelpond_web.runs.forms import SETTING
from labelpond_web.runs.models import Run


def clone_url(run: Run) -> str:
    settings = {SETTING + key: text for key, text in run.changes}
    query = urlencode({"preset": run.preset, "seed": run.seed, **settings})
    return f"{reverse('launch', args=[run.dataset_id])}?{query}"


def command_line(run: Run) -> str:
    """With placeholders, in capitals, for the user's own copy of the files."""
    settings = [word for key, text in run.changes for word in ("--set", f"{key}={text}")]
    options = ["--preset", run.preset, *settings, "--seed", str(run.seed), "--out", "results"]
    return f"{run.engine.command} {shlex.join(options)}"
