"""The tables of a comparison."""

from collections.abc import Sequence
from dataclasses import asdict

from labelpond.comparison.verdict import signed
from labelpond.measures import Metric
from labelpond_web.comparisons.comparison import Comparison
from labelpond_web.comparisons.scoring.photos import PhotoRunSet
from labelpond_web.runs.models import Run, main_region
from labelpond_web.ui.tables import Column, Row

Content = tuple[list[Column], list[Row]]


class SignedMetric(Metric):
    def format(self, value: float | None) -> str:
        return "n/a" if value is None else signed(value, self.digits)


class PValue(Metric):
    def format(self, value: float | None) -> str:
        return "<0.001" if value is not None and value < 0.001 else super().format(value)


def tests(comparison: Comparison) -> Content:
    mean, items = comparison.measure.mean, f"{comparison.run_set.item}s"
    interval = "An end of the difference's 95% interval, for this pair of runs alone."
    metrics = {
        "mean": mean,
        "estimate": SignedMetric("Difference", "The run minus the baseline.", None, mean.digits),
        "low": SignedMetric("95% from", interval, None, mean.digits),
        "high": SignedMetric("95% to", interval, None, mean.digits),
        "p": PValue("p", "How often equally good runs would differ this much.", None),
        "corrected_p": PValue("Corrected p", "By Holm's method, for all the runs here.", None),
        "wins": Metric("Better on", f"The number of {items} where it is better.", None, 0),
        "losses": Metric("Worse on", f"The number of {items} where it is worse.", None, 0),
    }
    columns = [Column(key, metric.title, metric) for key, metric in metrics.items()]
    rows = [_test_row(comparison, run) for run in comparison.differences]
    return [Column("run", "Run"), *columns, Column("finding", "Finding")], rows


def _test_row(comparison: Comparison, run: Run) -> Row:
    difference = comparison.differences[run]
    gains = [comparison.gain(gap) for gap in comparison.gaps(run).values()]
    finding, style = "Too few to tell" if difference.p is None else "Could be chance", "queued"
    if difference.is_real:
        is_better = comparison.gain(difference.estimate) > 0
        finding, style = ("Better", "good") if is_better else ("Worse", "error")
    values = {
        **asdict(difference),
        "run": run.name,
        "mean": comparison.mean(run),
        "wins": sum(gain > 0 for gain in gains),
        "losses": sum(gain < 0 for gain in gains),
        "finding": finding if any(gains) else "The same",
    }
    return Row(values, run.get_absolute_url(), styles={"finding": style})


def items(comparison: Comparison) -> Content:
    """Make the table with a line for each concept or case, and its best value marked."""
    run_set, baseline, metric = comparison.run_set, comparison.baseline, comparison.measure.item
    columns = [Column("name", run_set.item.title())]
    support = run_set.support if isinstance(run_set, PhotoRunSet) else {}
    if support:
        columns.append(Column("n", "Photos", Metric("", "Test photos that have it.", None, 0)))
    columns.append(Column(str(baseline.pk), baseline.name, metric))
    gap = SignedMetric("", "The run minus the baseline.", None, metric.digits)
    for run in comparison.others:
        columns += [Column(str(run.pk), run.name, metric), Column(gap_key(run), f"Δ {run}", gap)]
    gaps = {gap_key(run): comparison.gaps(run) for run in comparison.others}
    urls = {gap_key(run): run_set.disagreement_urls(run, baseline) for run in comparison.others}
    rows = []
    for name in comparison.values[baseline]:
        own = {str(run.pk): values[name] for run, values in comparison.values.items()}
        values = {"name": name, "n": support.get(name), **own}
        values |= {key: each.get(name) for key, each in gaps.items()}
        links = {key: each[name] for key, each in urls.items()}
        rows.append(Row(values, links=links, styles=_best(comparison, own)))
    return columns, rows


def gap_key(run: Run) -> str:
    return f"gap-{run.pk}"


def _best(comparison: Comparison, values: dict[str, float | None]) -> dict[str, str]:
    gains = {key: comparison.gain(value) for key, value in values.items() if value is not None}
    best = max(gains.values(), default=0)
    leaders = [key for key, gain in gains.items() if gain == best]
    return dict.fromkeys(leaders, "accent") if len(leaders) < len(values) else {}


def overall(runs: Sequence[Run]) -> Content:
    """Make the table of every metric that the runs recorded."""
    recorded = {
        k: m for k, m in runs[0].engine.metrics.items() if any(k in r.metrics for r in runs)
    }
    columns = [Column(key, metric.title, metric) for key, metric in recorded.items()]
    if any(run.regions for run in runs):
        columns.insert(0, Column("region", "Region"))
    rows = [
        Row({**run.metrics, "run": run.name, "region": main_region(run)}, run.get_absolute_url())
        for run in runs
    ]
    return [Column("run", "Run"), *columns], rows


def parameters(runs: Sequence[Run]) -> Content:
    """Make the table of the parameters that differ.

    A run's cell is empty where it has no such parameter.
    """
    settings = {str(run.pk): settings_of(run) for run in runs}
    keys = dict.fromkeys(key for each in settings.values() for key in each)
    lines = {key: {pk: each.get(key) for pk, each in settings.items()} for key in keys}
    rows = [Row({"key": k, **line}) for k, line in lines.items() if len(set(line.values())) > 1]
    return [Column("key", "Parameter"), *(Column(str(run.pk), run.name) for run in runs)], rows


def settings_of(run: Run) -> dict[str, str]:
    facts = {"origin": run.origin, "data version": str(run.version.number)}
    if not run.preset:
        return facts
    own = {key: text or "auto" for key, text in run.settings}
    return {**facts, "preset": run.preset, "seed": str(run.seed), **own}
