from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from labelpond.annotation.metrics import METRICS, precision_recall_curve
from labelpond_web.results.charts import heat_map
from labelpond_web.ui.charts import Figure, Trace, axis, figure, line, plain, points, series_colour
from labelpond_web.ui.tables import Row

CURVE_POINTS = 500


def ap_by_prevalence(rows: Sequence[Row]) -> Figure:
    scored = [row for row in rows if row.values.get("ap") is not None]
    prevalence, ap, names = (
        [row.values[key] for row in scored] for key in ("prevalence", "ap", "concept")
    )
    concepts = points("Concept", prevalence, ap, names, [r.url for r in scored], series_colour(0))
    span = np.geomspace(min(prevalence, default=1), max(prevalence, default=1), 40).tolist()
    return figure(
        [concepts, line("Guessing", span, span, "var(--line-strong)", dash="dot")],
        axis("Prevalence", type="log", tickformat=".1~%", dtick="D2"),
        axis("Average precision", range=[-0.04, 1.04]),
    )


def precision_recall(scores: np.ndarray, truth: np.ndarray) -> Figure:
    precision, recall = precision_recall_curve(scores, truth)
    # Only a photo with the concept makes a step, and a rare one's steps must not be thinned away.
    steps = np.flatnonzero(np.diff(recall, prepend=0))
    shown = steps[np.unique(np.linspace(0, len(steps) - 1, CURVE_POINTS).astype(int))]
    x, y = [0, *recall[shown].round(4).tolist()], precision[[shown[0], *shown]].round(4).tolist()
    chance = [float(truth.mean())] * 2
    return figure(
        [
            line("This run", x, y, series_colour(0), shape="vh"),
            line("Guessing", [0, 1], chance, "var(--line-strong)", dash="dot"),
        ],
        axis("Recall", range=[0, 1.01]),
        axis("Precision", range=[0, 1.04]),
    )


def tuning_surface(surface: Mapping[str, Any], tuned: Mapping[str, float]) -> Figure:
    quality = [list(column) for column in zip(*surface["quality"], strict=True)]
    title = METRICS[surface["objective"]].title
    hover = f"k %{{x}}, t %{{y:.3~f}}<br>{title} %{{z:.3f}}<extra></extra>"
    return figure(
        [
            heat_map(surface["k"], surface["t"], quality, title, hovertemplate=hover),
            _chosen(tuned["k"], tuned["t"]),
        ],
        axis("Neighbours, k", type="log", tickvals=surface["k"], showgrid=False),
        axis("Threshold, t", showgrid=False),
        showlegend=True,
    )


def tuning_curve(curve: Mapping[str, Any], tuned: Mapping[str, float]) -> Figure:
    values, quality, parameter = curve["values"], curve["quality"], curve["parameter"]
    title, chosen = METRICS[curve["objective"]].title, tuned[parameter]
    nearest = int(np.abs(np.array(values) - chosen).argmin())
    return figure(
        [line(title, values, quality, series_colour(0)), _chosen(chosen, quality[nearest])],
        axis(parameter, type="log" if min(values) > 0 else "linear"),
        axis(title),
    )


def trust_map(trust: Mapping[str, Any], concepts: Sequence[str]) -> Figure:
    """The best members come first, and the concepts that any of them does best."""
    weights = np.array(trust["weights"], float).round(3)
    rows = np.argsort(-weights.mean(axis=1), kind="stable")
    columns = np.argsort(-weights.max(axis=0), kind="stable")
    x = [plain(concepts[column]) for column in columns]
    y = [plain(trust["members"][row]) for row in rows]
    return figure(
        [heat_map(x, y, weights[np.ix_(rows, columns)].tolist(), "Weight", zmin=0)],
        axis("Concept", type="category", showgrid=False),
        axis("", type="category", autorange="reversed", showgrid=False, dtick=1),
    )


def _chosen(x: float, y: float) -> Trace:
    ring = {"color": "var(--surface)", "width": 2}
    marker = {"color": series_colour(1), "size": 12, "line": ring}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Chosen",
        "x": [x],
        "y": [y],
        "marker": marker,
    }
