"""How a run chose its parameters, on the training photos alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.http import HttpResponse

from labelpond.measures import Metric
from labelpond_web.projects.access import Request, reach
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.results.views.annotation.charts import trust_map, tuning_curve, tuning_surface
from labelpond_web.results.views.annotation.frame import run_tab
from labelpond_web.runs.models import Run
from labelpond_web.ui.tables import Column, Row, Table, metric_columns

MEMBER_METRICS = {
    "f": Metric("Macro F", "The member's own F-measure, leaving each photo out.", True),
    "best": Metric("Best for", "The number of concepts where it weighs most.", None, digits=0),
    "k": Metric("k", "The number of its neighbours that vote.", None, digits=0),
    "t": Metric("t", "The score at which it gives a tag.", None),
}


def tuning(request: Request, run_id: int) -> HttpResponse:
    tagging = Tagging(reach(request.user, Run, pk=run_id))
    details, tuned = tagging.result.details, tagging.result.tuned
    surface, curve, trust = (details.get(key) for key in ("surface", "curve", "trust"))
    return run_tab(
        request,
        tagging,
        "results/annotation/tuning.html",
        tuned={name.replace("_", " "): f"{tuned[name]:.3g}" for name in sorted(tuned)},
        surface=surface and tuning_surface(surface, tuned),
        curve=curve and tuning_curve(curve, tuned),
        trust=trust and trust_map(trust, tagging.prediction.concepts),
        table=trust and _members(request, trust),
    )


def _members(request: Request, trust: Mapping[str, Any]) -> Table:
    weights = np.array(trust["weights"], float)
    leaders = weights.argmax(axis=0)[weights.max(axis=0) > 0]
    values = {**trust, "best": np.bincount(leaders, minlength=len(weights)).tolist()}
    rows = [
        Row({"member": member, **{key: values[key][index] for key in MEMBER_METRICS}})
        for index, member in enumerate(trust["members"])
    ]
    columns = [Column("member", "Descriptor and distance"), *metric_columns(MEMBER_METRICS)]
    return Table(request, "members", columns, rows, sort="-f")
