"""A comparison in one plain sentence."""

from collections.abc import Mapping

from labelpond.bootstrap import FEWEST_ITEMS
from labelpond.comparison.difference import Difference, Key
from labelpond.measures import Metric


def verdict(differences: Mapping[Key, Difference], baseline: Key, metric: Metric, noun: str) -> str:
    """Say in a sentence whether any run differs from the baseline.

    Runs are named by `str`. `noun` is what was resampled: "photos" or "cases".
    """
    sign = -1 if metric.higher_is_better is False else 1
    gains = {
        key: sign * (each.estimate or 0) for key, each in differences.items() if each.p is not None
    }
    if not gains:
        return (
            f"There are too few {noun} to tell whether a difference in {metric.title} is real: "
            f"it takes at least {FEWEST_ITEMS} that are unrelated."
        )
    if not any(differences[key].low or differences[key].high for key in gains):
        subject = f"“{next(iter(gains))}” does not differ" if len(gains) == 1 else "No run differs"
        return f"{subject} from “{baseline}” in {metric.title} at all."
    real = {key: gain for key, gain in gains.items() if differences[key].is_real}
    better = [key for key, gain in real.items() if gain > 0]
    named = max(better or gains, key=gains.__getitem__)
    p_name = "corrected p" if len(gains) > 1 else "p"
    figures = _figures(differences[named], metric, p_name)
    if len(differences) == 1:
        if not real:
            return f"The difference between “{named}” and “{baseline}” could be chance: {figures}."
        direction = "better" if better else "worse"
        return f"“{named}” is really {direction} than “{baseline}”: {figures}."
    if len(better) == 1:
        return f"Only “{named}” is really better than “{baseline}”: {figures}."
    if better:
        count = f"{len(better)} of the {len(differences)} runs"
        return f"{count} are really better than “{baseline}”, and “{named}” leads: {figures}."
    if len(real) == len(differences):
        figures = _figures(differences[named].reversed(), metric, p_name)
        return f"“{baseline}” is really better than every other run, even “{named}”: {figures}."
    return f"No run is clearly better than “{baseline}”, not even “{named}”: {figures}."


def signed(value: float, digits: int) -> str:
    return f"{value:+,.{digits}f}".replace("-", "−") if value else f"{0:.{digits}f}"


def _figures(difference: Difference, metric: Metric, p_name: str) -> str:
    estimate, low, high = (
        signed(value or 0, metric.digits)
        for value in (difference.estimate, difference.low, difference.high)
    )
    p = difference.corrected_p or 0
    chance = f"{p_name} below 0.001" if p < 0.001 else f"{p_name} = {p:.3f}"
    return f"{metric.title} {estimate} (95% interval {low} to {high}, {chance})"
