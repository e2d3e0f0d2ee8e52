"""Doing a run again: in the launch form, or on the command line."""

import shlex
from urllib.parse import urlencode

from django.urls import reverse

from labelpond.segmentation.known_schemas import BUILT_IN
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond_web.runs.forms import SETTING
from labelpond_web.runs.models import Run


def clone_url(run: Run) -> str:
    settings = {SETTING + key: text for key, text in run.changes}
    query = urlencode({"preset": run.preset, "seed": run.seed, **settings})
    return f"{reverse('launch', args=[run.dataset_id])}?{query}"


def command_line(run: Run) -> str:
    """With placeholders, in capitals, for the user's own copy of the files."""
    settings = [word for key, text in run.changes for word in ("--set", f"{key}={text}")]
    options = ["--preset", run.preset, *settings, *_schema_options(run.version.schema)]
    options += ["--seed", str(run.seed), "--out", "results"]
    return f"{run.engine.command} {shlex.join(options)}"


def _schema_options(schema: LabelSchema) -> list[str]:
    """Say what the references' values mean, and which regions are scored. Photos have neither."""
    options, implied = [], UNSTATED
    for name, built_in in BUILT_IN.items():
        if _meanings(built_in) == _meanings(schema):
            options, implied = ["--labels", name], built_in
    for region in schema.regions if schema.regions != implied.regions else ():
        if values := ",".join(map(str, sorted(schema.values_of(region)))):
            options += ["--region", f"{region.name}={values}"]
    return options


def _meanings(schema: LabelSchema) -> dict[int, str]:
    return {label.value: label.meaning for label in schema.labels}
