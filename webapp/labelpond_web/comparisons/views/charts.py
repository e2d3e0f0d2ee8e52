"""The charts of a comparison. A click on a point leads to where the two runs disagree."""

from collections.abc import Mapping

from labelpond_web.comparisons.comparison import Comparison
from labelpond_web.results.charts import ranked_bars
from labelpond_web.runs.models import Run
from labelpond_web.ui.charts import Figure, axis, figure, line, plain, points, series_colour

BETTER, WORSE, UNSURE = series_colour(0), series_colour(1), "var(--muted)"


def intervals(comparison: Comparison, urls: Mapping[Run, str]) -> Figure | None:
    traces = []
    ranked = sorted(comparison.differences.items(), key=lambda x: -comparison.gain(x[1].estimate))
    tested = {run: each for run, each in ranked if each.p is not None}
    for place, (run, each) in enumerate(tested.items()):
        colour = _colour(comparison, each.estimate) if each.is_real else UNSURE
        span = line("", [each.low or 0, each.high or 0], [place, place], colour, width=3)
        point = points("", [each.estimate], [place], [run.name], [urls.get(run, "")], colour)
        point["hovertemplate"] = "<b>%{text}</b><br>%{x:+.3f}<extra></extra>"
        point["marker"] |= {"size": 11, "opacity": 1}
        traces += [span | {"hoverinfo": "skip"}, point]
    if not traces:
        return None
    title = f"Difference in {comparison.measure.mean.title} from {comparison.baseline}"
    names = {"tickvals": list(range(len(tested))), "ticktext": [plain(r.name) for r in tested]}
    runs = axis("", zeroline=False, ticklabelstandoff=12, range=[len(tested) - 0.5, -0.5], **names)
    gaps = axis(title, rangemode="tozero", zerolinewidth=2)
    return figure(traces, gaps, runs, showlegend=False, height=90 + 30 * len(tested))


def scatter(comparison: Comparison, run: Run, urls: Mapping[str, str]) -> Figure:
    names, title = list(comparison.gaps(run)), comparison.measure.item.title
    x, y = ([comparison.values[r][name] or 0 for name in names] for r in (comparison.baseline, run))
    span = [min(x + y, default=0), max(x + y, default=1)]
    traces = [
        line("Equal", span, span, "var(--line-strong)", dash="dot") | {"hoverinfo": "skip"},
        points(run.name, x, y, names, [urls.get(name, "") for name in names], series_colour(2)),
    ]
    return figure(
        traces, axis(f"{title}: {comparison.baseline}"), axis(f"{title}: {run}"), showlegend=False
    )


def gaps(comparison: Comparison, run: Run, urls: Mapping[str, str]) -> Figure:
    found = comparison.gaps(run)
    colours = {name: _colour(comparison, gap) for name, gap in found.items()}
    title = f"Difference in {comparison.measure.item.title}"
    return ranked_bars(found, comparison.run_set.item, title, urls, colours)


def _colour(comparison: Comparison, gap: float | None) -> str:
    return BETTER if comparison.gain(gap) >= 0 else WORSE
