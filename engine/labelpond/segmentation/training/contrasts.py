"""Which scans a model learns from, and finding them in a case."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from labelpond.errors import InputError
from labelpond.segmentation.reading.case_files import CaseFiles, role_order
from labelpond.segmentation.reading.names import UNNAMED
from labelpond.segmentation.volume import Volume

USUAL = 0.9  # one incomplete case must not deprive all the others of a contrast


def choose_contrasts(cases: Sequence[CaseFiles], wanted: Sequence[str] | None) -> tuple[str, ...]:
    """Return the wanted contrasts, or else those that most cases have, the main one first."""
    counts = Counter(contrast for case in cases for contrast in case.scans)
    usual = [contrast for contrast, count in counts.items() if count >= USUAL * len(cases)]
    chosen = {name.lower() for name in wanted or usual}
    if unknown := chosen - counts.keys():
        raise InputError(f"No labelled case has {_listed(unknown)}. They have {_listed(counts)}.")
    if not chosen:
        tally = ", ".join(f"{count} have {name}" for name, count in counts.most_common())
        raise InputError(f"The labelled cases share no contrast ({tally}). Set `contrasts`.")
    return tuple(sorted(chosen, key=role_order))


def pick_scans(scans: Mapping[str, Volume], contrasts: Sequence[str]) -> dict[str, Volume]:
    """Return the scans in the order of `contrasts`, or raise `InputError` if one is missing.

    A lone unnamed scan stands for a lone named one, and the other way round.
    """
    if len(scans) == len(contrasts) == 1 and UNNAMED in (*scans, *contrasts):
        return dict(scans)
    if lacking := set(contrasts) - scans.keys():
        raise InputError(
            f"The model needs {_listed(contrasts)}, and this case lacks {_listed(lacking)}. "
            "Add the scans, or use a model that was trained without them."
        )
    return {contrast: scans[contrast] for contrast in contrasts}


def _listed(contrasts: Collection[str]) -> str:
    return ", ".join(sorted(contrasts, key=role_order))
