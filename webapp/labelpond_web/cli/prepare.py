"""The command `labelpond prepare`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from labelpond.errors import Problem, because_of
from labelpond.public.display import progress_bars
from labelpond.public.output_folders import check_destination, claim
from labelpond.public.scan_inputs import cases_in
from labelpond.segmentation.preparation.export import FOLDERS, write_prepared
from labelpond_web.cli.options import EXISTING, out_option
from labelpond_web.cli.terminal import case_remarks, warn_of


@click.command()
@click.argument("scans", type=EXISTING)
@out_option
def command(scans: Path, out: Path) -> None:
    """Align each case's contrasts in SCANS, outline its brain and correct uneven brightness.

    Writes brains/CASE.nii.gz, scans/CASE/CONTRAST.nii.gz, transforms/CASE/ and preparation.csv.
    `labelpond segment` does all this by itself; use this command to check it, or for other tools.
    """
    check_destination(out, [scans], FOLDERS)
    with TemporaryDirectory() as scratch, progress_bars(True) as stages:
        cases, problems = cases_in(scans, Path(scratch, "scans"))
        claim(out, FOLDERS)
        reports = write_prepared(cases, out, stages)
    failures = [Problem(report.case, report.error) for report in reports if report.error]
    if len(failures) == len(reports):
        raise because_of("No case could be prepared.", failures)
    warn_of([*case_remarks(reports), *problems])
    click.echo(f"Prepared {len(reports) - len(failures)} of {len(reports)} cases into {out}")
