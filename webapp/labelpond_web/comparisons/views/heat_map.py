"""A sweep's validation scores, by one or two of the things that it varies."""

from collections.abc import Mapping, Sequence

from labelpond_web.comparisons.models import Trial
from labelpond_web.comparisons.ranking import SweepRanking
from labelpond_web.runs.models import Run
from labelpond_web.ui.charts import Figure, axis, figure, plain


def heat_map(
    ranking: SweepRanking, trials: Sequence[Trial], axes: Mapping[str, list[str]]
) -> Figure | None:
    """Each cell shows its best run. A run that lacks a setting stands for all of its values."""
    choices = {trial.run: trial.choices for trial in trials}
    if not (ranked := list(ranking.ranks())):
        return None
    (x_key, xs), (y_key, ys), *_ = *axes.items(), ("", [""])

    def best(x: str, y: str) -> Run | None:
        fits = (r for r in ranked if (choices[r].get(x_key, x), choices[r].get(y_key, y)) == (x, y))
        return next(fits, None)

    runs, metric = [[best(x, y) for x in xs] for y in ys], ranking.validation_metric
    cells = {
        "type": "heatmap",
        "z": [[run and ranking.validation[run] for run in line] for line in runs],
        "hovertext": [[run and plain(run.name) for run in line] for line in runs],
        "customdata": [[run and run.get_absolute_url() for run in line] for line in runs],
        "texttemplate": f"%{{z:.{metric.digits}f}}",
        "hovertemplate": f"<b>%{{hovertext}}</b><br>%{{z:.{metric.digits}f}}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "var(--sunken)"], [1, "var(--series-1)"]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }
    rows = _ticks(y_key, ys) | {"autorange": "reversed"}
    return figure([cells], _ticks(x_key, xs), rows, height=110 + 36 * len(ys))


def _ticks(key: str, texts: list[str]) -> dict[str, object]:
    ticks = {"tickvals": list(range(len(texts))), "ticktext": [plain(text) for text in texts]}
    return axis(key, showgrid=False, zeroline=False, ticks="", **ticks)
