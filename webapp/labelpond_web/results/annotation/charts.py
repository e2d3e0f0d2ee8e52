from collections.abc import Sequence

import numpy as np

from labelpond.annotation.metrics import precision_recall_curve
from labelpond_web.ui.charts import Figure, axis, figure, line, points, series_colour
from labelpond_web.ui.tables import Row

CURVE_POINTS = 1000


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
    order = np.argsort(recall, kind="stable")
    shown = order[np.unique(np.linspace(0, len(order) - 1, CURVE_POINTS).astype(int))]
    x, y = [0, *recall[shown].tolist()], [float(precision[shown[0]]), *precision[shown].tolist()]
    chance = [float(truth.mean())] * 2
    return figure(
        [
            line("This run", x, y, series_colour(0), shape="vh"),
            line("Guessing", [0, 1], chance, "var(--line-strong)", dash="dot"),
        ],
        axis("Recall", range=[0, 1.01]),
        axis("Precision", range=[0, 1.04]),
    )
