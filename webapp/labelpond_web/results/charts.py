"""Shapes of chart that several pages use."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelpond_web.ui.charts import Figure, Trace, axis, figure, plain, series_colour

SHADES = [[0, "var(--sunken)"], [0.6, "var(--series-1)"], [1, "var(--text)"]]


def ranked_bars(
    values: Mapping[str, float],
    item: str,
    title: str,
    urls: Mapping[str, str],
    colours: Mapping[str, str] | None = None,
) -> Figure:
    """Return a bar for each concept or case. The mappings are by its name."""
    names = sorted(values, key=values.__getitem__)
    colour = [colours[name] for name in names] if colours else series_colour(0)
    bars = {
        "type": "bar",
        "y": [values[name] for name in names],
        "hovertext": [plain(name) for name in names],
        "customdata": [urls.get(name, "") for name in names],
        "hovertemplate": "<b>%{hovertext}</b><br>%{y:.3~f}<extra></extra>",
        "marker": {"color": colour, "line": {"width": 0}},
    }
    order = axis(f"{item.title()}s, from lowest to highest", showticklabels=False)
    return figure([bars], order, axis(title, rangemode="tozero"), hovermode="x", bargap=0.1)


def heat_map(x: Sequence[Any], y: Sequence[Any], z: Any, title: str, **options: Any) -> Trace:
    """`z` has a row for each of `y`."""
    return {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": z,
        "colorscale": SHADES,
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0},
        "hovertemplate": f"%{{y}}<br>%{{x}}<br>{title} %{{z:.3~f}}<extra></extra>",
        "hoverongaps": False,
        **options,
    }
