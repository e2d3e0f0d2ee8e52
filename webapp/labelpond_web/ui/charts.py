"""Charts are plain Plotly figures, as dicts. Show one with `{% chart figure "What it shows" %}`.

A colour may be "var(--name)", which follows the theme. A point whose `customdata` is a URL is a
link. Use SVG traces only: the WebGL ones need eval, which the security policy forbids.
"""

import html
from collections.abc import Iterable, Sequence
from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

SERIES_COLOURS = 8


def plain(text: str) -> str:
    """Escape users' text for a chart, where Plotly would otherwise render tags and links."""
    return html.escape(text, quote=False)


def series_colour(index: int) -> str:
    return f"var(--series-{index % SERIES_COLOURS + 1})"


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title)}, **options}


def figure(traces: Iterable[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    return {"data": list(traces), "layout": {"xaxis": x, "yaxis": y, **layout}}


def line(
    name: str, x: Sequence[float | str], y: Sequence[float | None], colour: str, **style: Any
) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": plain(name),
        "x": x,
        "y": y,
        "line": {"color": colour, "width": 2, **style},
    }


def points(
    name: str,
    x: Sequence[Any],
    y: Sequence[Any],
    labels: Sequence[str],
    urls: Sequence[str],
    colour: str,
) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": plain(name),
        "x": x,
        "y": y,
        "text": [plain(label) for label in labels],
        "customdata": urls,
        "hovertemplate": "<b>%{text}</b><br>%{x:.3~f}, %{y:.3~f}<extra></extra>",
        "marker": {"color": colour, "size": 8, "opacity": 0.75},
    }
