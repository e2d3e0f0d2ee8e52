from collections.abc import Sequence

import numpy as np

from labelpond.annotation.insights import Insights
from labelpond.annotation.labels import Split
from labelpond_web.results.charts import heat_map
from labelpond_web.ui.charts import Figure, axis, figure, plain, series_colour


def concept_counts(found: Insights, concepts: Sequence[str], urls: Sequence[str]) -> Figure:
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": split.name.capitalize(),
            "x": found.counts[split, found.commonest].tolist(),
            "y": [plain(concepts[column]) for column in found.commonest],
            "customdata": [urls[column] for column in found.commonest],
            "marker": {"color": series_colour(index)},
        }
        for index, split in enumerate((Split.TRAIN, Split.TEST))
    ]
    names = axis("", type="category", autorange="reversed", dtick=1)
    return figure(bars, axis("Photos"), names, barmode="stack", legend={"traceorder": "normal"})


def cooccurrence(found: Insights, concepts: Sequence[str]) -> Figure:
    """Chart, of the photos with each row's concept, the share with each column's."""
    names = [plain(concepts[column]) for column in found.commonest]
    shares = (found.together / found.together.diagonal().clip(1)[:, None]).round(3).astype(object)
    np.fill_diagonal(shares, None)
    hover = "%{z:.0%} of the photos with %{y} also have %{x}<extra></extra>"
    return figure(
        [heat_map(names, names, shares.tolist(), "Share", zmin=0, hovertemplate=hover)],
        axis("Also has", type="category", showgrid=False, dtick=1),
        axis("A photo with", type="category", autorange="reversed", showgrid=False, dtick=1),
    )
