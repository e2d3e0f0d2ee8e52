from collections.abc import Sequence

import numpy as np

from labelpond.segmentation.outcome import CaseOutcome, FitReport
from labelpond_web.results.charts import ranked_bars
from labelpond_web.ui.charts import Figure, axis, figure, line, plain, points, series_colour
from labelpond_web.ui.tables import Row

MOST_CASES_DRAWN = 200


def ranked_cases(rows: Sequence[Row], key: str, title: str) -> Figure:
    scored = [row for row in rows if row.values.get(key) is not None]
    scored.sort(key=lambda row: row.values[key])
    known = {row.values["case"]: row for row in _thinned(scored)}
    values = {name: row.values[key] for name, row in known.items()}
    return ranked_bars(values, "case", title, {name: row.url for name, row in known.items()})


def volumes(rows: Sequence[Row]) -> Figure | None:
    keys = ("reference_ml", "volume_ml", "case")
    known = [row for row in rows if all(row.values.get(key) is not None for key in keys)]
    if not known:
        return None
    known.sort(key=lambda row: row.values["volume_ml"] - row.values["reference_ml"])
    known = _thinned(known)
    true, found, names = ([row.values[key] for row in known] for key in keys)
    span = [0, max(true) * 1.05]
    cases = points("Case", true, found, names, [row.url for row in known], series_colour(0))
    return figure(
        [cases, line("Equal volumes", span, span, "var(--line-strong)", dash="dot")],
        axis("Reference volume (ml)"),
        axis("Segmented volume (ml)"),
    )


def _thinned(ranked: list[Row]) -> list[Row]:
    """Thin very many cases down to those at even ranks, with both extremes."""
    places = np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_CASES_DRAWN))
    return [ranked[round(place)] for place in places]


def course(visits: Sequence[CaseOutcome]) -> Figure:
    """Chart each region's volume at one patient's visits, which are given in order."""
    names = [plain(visit.case) for visit in visits]
    regions = dict.fromkeys(region for visit in visits for region in visit.metrics)
    traces = [
        line(region, names, [visit.volume_ml(region) for visit in visits], series_colour(index))
        | {"mode": "lines+markers"}
        for index, region in enumerate(regions)
    ]
    return figure(traces, axis("Visit", type="category"), axis("Volume (ml)", rangemode="tozero"))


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
    """Chart the fit's progress. EM carries on from SFLA's best frog, so they share one axis."""
    handover = max(len(fit.sfla_trace) - 1, 0)
    em_steps = list(range(handover, handover + len(fit.em_trace)))
    traces = [
        line("SFLA", list(range(len(fit.sfla_trace))), fit.sfla_trace, series_colour(1)),
        line("EM", em_steps, fit.em_trace, series_colour(0)),
    ]
    return figure(traces, axis("Shuffles, then iterations"), axis("Log-likelihood a voxel"))
