from collections.abc import Sequence

from labelpond.segmentation.outcome import FitReport
from labelpond_web.results.charts import ranked_bars
from labelpond_web.ui.charts import Figure, axis, figure, line, points, series_colour
from labelpond_web.ui.tables import Row


def ranked_cases(rows: Sequence[Row], key: str, title: str) -> Figure:
    known = {row.values["case"]: row for row in rows if row.values.get(key) is not None}
    values = {name: row.values[key] for name, row in known.items()}
    return ranked_bars(values, "case", title, {name: row.url for name, row in known.items()})


def volumes(rows: Sequence[Row]) -> Figure | None:
    keys = ("reference_ml", "volume_ml", "case")
    known = [row for row in rows if all(row.values.get(key) is not None for key in keys)]
    if not known:
        return None
    true, found, names = ([row.values[key] for row in known] for key in keys)
    span = [0, max(true) * 1.05]
    cases = points("Case", true, found, names, [row.url for row in known], series_colour(0))
    return figure(
        [cases, line("Equal volumes", span, span, "var(--line-strong)", dash="dot")],
        axis("Reference volume (ml)"),
        axis("Segmented volume (ml)"),
    )


def histogram(fit: FitReport) -> Figure:
    x = fit.bin_centres
    bars = {
        "type": "bar",
        "name": "Voxels",
        "x": x,
        "y": fit.density,
        "marker": {"color": "var(--line-strong)", "opacity": 0.5},
    }
    classes = [
        line(f"Class {index + 1}", x, curve, series_colour(index))
        for index, curve in enumerate(fit.class_densities)
    ]
    top = max(fit.density)
    thresholds = [
        line(f"Threshold {value:.4g}", [value, value], [0, top], "var(--text)", dash="dash")
        for value in fit.thresholds
    ]
    intensity = axis(fit.contrast.capitalize() if " " in fit.contrast else fit.contrast.upper())
    return figure([bars, *classes, *thresholds], intensity, axis("Density"), bargap=0)


def convergence(fit: FitReport) -> Figure:
    """EM carries on from SFLA's best frog, so they share one axis."""
    handover = max(len(fit.sfla_trace) - 1, 0)
    em_steps = list(range(handover, handover + len(fit.em_trace)))
    traces = [
        line("SFLA", list(range(len(fit.sfla_trace))), fit.sfla_trace, series_colour(1)),
        line("EM", em_steps, fit.em_trace, series_colour(0)),
    ]
    return figure(traces, axis("Shuffles, then iterations"), axis("Log-likelihood a voxel"))
