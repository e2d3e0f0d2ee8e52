"""The `labelpond` command. Each subcommand is the `command` of the module with its name."""

import importlib
import warnings
from typing import Any

import click

from labelpond.errors import InputError, InputWarning
from labelpond_web.startup import importing_quickly

COMMANDS = {
    "serve": "Run the web server and its workers.",
    "worker": "Run more workers for a server.",
    "annotate": "Tag photos, and score the tags where there are test labels.",
    "segment": "Segment brain MRI, and score the masks where there are references.",
    "prepare": "Align raw brain MRI, outline the brain and correct uneven brightness.",
    "export-mask": "Write a mask as .seg.nrrd or DICOM SEG.",
    "describe": "Save photos' descriptor vectors.",
    "inspect": "Show what an import would find.",
    "sidecars": "Merge tags into the XMP sidecars beside photos.",
    "backup": "Copy the database and its files.",
    "restore": "Load a backup into a new installation.",
    "audit": "Check the stored files against the database.",
    "doctor": "Check an installation, and say what to do.",
    "reset-password": "Print a link that sets a new password for an account.",
}


class Commands(click.Group):
    """Imports only the subcommand in use, so that none pays for the others' libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with importing_quickly():
            return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", InputWarning)  # commands list problems in full
                return super().invoke(ctx)
        except click.UsageError as error:
            error.ctx = None  # one line, without the usage text
            raise
        except BrokenPipeError:
            raise  # click exits quietly
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="labelpond")
def main() -> None:
    """A workbench for photo annotation and brain MRI segmentation."""
