"""Template tags and filters, available in every template."""

from typing import Any

from django import template
from django.core.paginator import Page
from django.template import RequestContext

from labelpond.measures import Metric
from labelpond_web.ui.charts import Figure
from labelpond_web.ui.links import link_with

register = template.Library()


@register.inclusion_tag("ui/chart.html")
def chart(figure: Figure, label: str) -> dict[str, Any]:
    return {"figure": figure, "label": label}


@register.inclusion_tag("ui/crumbs.html")
def crumbs(thing: Any) -> dict[str, Any]:
    """Show links to `thing` and to each `parent` above it."""
    trail: list[Any] = []
    while thing is not None:
        trail.insert(0, thing)
        thing = getattr(thing, "parent", None)
    return {"trail": trail}


@register.inclusion_tag("ui/tab.html", takes_context=True)
def tab(context: RequestContext, url: str, title: str) -> dict[str, Any]:
    return {"url": url, "title": title, "is_current": context.request.path == url}


@register.inclusion_tag("ui/pager.html", takes_context=True)
def pager(context: RequestContext, page: Page, parameter: str = "page") -> dict[str, Any]:
    def link(number: int) -> str:
        return link_with(context.request, {parameter: number})

    return {
        "page": page,
        "previous": page.has_previous() and link(page.number - 1),
        "next": page.has_next() and link(page.number + 1),
    }


@register.filter
def measured(value: float | None, metric: Metric) -> str:
    return metric.format(value)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def counted(count: int, what: str) -> str:
    """Return "2 cases", "1 case" or "1 with a mask"."""
    return f"{count:,} {what.removesuffix('s') if count == 1 else what}"
