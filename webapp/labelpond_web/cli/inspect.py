"""The command `labelpond inspect`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click

from labelpond.annotation.reading.options import ReadingOptions, Separator
from labelpond.errors import because_of
from labelpond.inspection import Findings, Kind, inspect
from labelpond.inspection.findings import CaseItem, PhotoItem
from labelpond.public.display import progress_bars
from labelpond_web.cli.options import EXISTING
from labelpond_web.cli.terminal import warn_of

CONCEPTS_SHOWN, NOTES_SHOWN = 20, 12


@click.command("inspect")
@click.argument("path", type=EXISTING)
@click.option(
    "--labels", type=EXISTING, metavar="LABELS", help="Labels or masks, if they are not in PATH."
)
@click.option("--json", "as_json", is_flag=True, help="Print all that was found as JSON.")
@click.option("--kind", type=click.Choice(get_args(Kind)), help="What PATH holds, if misjudged.")
@click.option(
    "--separator",
    type=click.Choice(get_args(Separator)),
    default="auto",
    show_default=True,
    help="What separates the tags in a table's cell.",
)
@click.option("--column", default="", metavar="HEADING", help="The table's column of tags.")
@click.option("--source", metavar="ID", help="Which of the labels found to use, such as folders.")
def command(
    path: Path,
    labels: Path | None,
    as_json: bool,
    kind: Kind | None,
    separator: Separator,
    column: str,
    source: str | None,
) -> None:
    """Show what an import of PATH would find: a folder, an archive, a scan or a label file."""
    options = ReadingOptions(source=source, column=column, separator=separator)
    with progress_bars() as stages:
        found = inspect(path, labels, kind=kind, options=options, progress=stages("Checking"))
    if as_json:
        click.echo(json.dumps(found, default=vars))
    elif found.items:
        click.echo("\n".join(_summary(found)))
        warn_of(found.problems)
    if not found.items:
        raise because_of(f"No {found.kind} could be read.", found.problems)


def _summary(found: Findings) -> Iterator[str]:
    yield from _photo_lines([item for item in found.items if isinstance(item, PhotoItem)])
    yield from _case_lines([item for item in found.items if isinstance(item, CaseItem)])
    yield from found.notes[:NOTES_SHOWN]
    if more := found.notes[NOTES_SHOWN:]:
        yield f"... and {len(more):,} more notes."


def _photo_lines(photos: list[PhotoItem]) -> Iterator[str]:
    uses = Counter(tag for photo in photos for tag in photo.labels or ())
    if photos:
        labelled = sum(photo.labels is not None for photo in photos)
        yield f"Photos: {len(photos):,}, of which {labelled:,} are labelled"
    if uses:
        commonest = ", ".join(f"{tag} ({n:,})" for tag, n in uses.most_common(CONCEPTS_SHOWN))
        more = ", ..." if len(uses) > CONCEPTS_SHOWN else ""
        yield f"Concepts: {len(uses):,}. {commonest}{more}"


def _case_lines(cases: list[CaseItem]) -> Iterator[str]:
    if not cases:
        return
    rows = [("Case", "Contrasts", "Shape", "Spacing (mm)", "Mask")]
    for case in cases:
        shape = " × ".join(map(str, case.shape))
        spacing = " × ".join(f"{side:.3g}" for side in case.spacing or ()) or "unknown"
        mask = "yes" if case.has_mask else "no"
        rows.append((case.case, " ".join(case.contrasts), shape, spacing, mask))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    yield f"Cases: {len(cases):,}"
