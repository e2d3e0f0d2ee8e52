"""Options that several commands take."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from labelpond.errors import InputError
from labelpond.registry import Registry

EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

out_option = click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results.",
)


def run_options(presets: Registry[Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    options = [
        out_option,
        click.option(
            "--preset",
            type=click.Choice(list(presets)),
            help=f"A named set of parameters.  [default: {presets.default}]",
        ),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="KEY=VALUE",
            help="Change one of the preset's parameters. May be repeated.",
        ),
        click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def parse_settings(settings: Sequence[str]) -> dict[str, str]:
    for setting in settings:
        if "=" not in setting:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}.")
    return dict(setting.split("=", 1) for setting in settings)
