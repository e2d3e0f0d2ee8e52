from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User

from labelpond_web.datasets.models import Kind
from labelpond_web.results.annotation.suspects import suspected_labels
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.models import Order
from labelpond_web.reviews.services import MOST_ITEMS, possible_reviewers
from labelpond_web.runs.models import Run


class ReviewForm(forms.Form):
    order = forms.ChoiceField(
        label="Queue", help_text="Only a random sample gives an estimate of real precision."
    )
    size = forms.IntegerField(label="At most", min_value=1, max_value=MOST_ITEMS, initial=50)
    reviewers = forms.ModelMultipleChoiceField(
        User.objects.none(), widget=forms.CheckboxSelectMultiple
    )
    is_shared_out = forms.BooleanField(
        label="Share the items out",
        required=False,
        help_text="Otherwise everyone sees every item, which shows how far they agree.",
    )
    is_blind = forms.BooleanField(
        label="Blind", required=False, help_text="Reviewers are not told which run they judge."
    )
    name = forms.CharField(max_length=120, required=False)

    def __init__(
        self, run: Run, user: User, data: Mapping[str, Any] | None, chosen: int = 0
    ) -> None:
        """`chosen` counts the photos that were selected in the browser, if any were."""
        super().__init__(data, initial={"reviewers": [user]})
        fields: dict[str, Any] = self.fields
        orders = [Order.CHOSEN] if chosen else _orders_for(run)
        fields["order"].choices = [(order.value, order.label) for order in orders]
        if chosen:
            fields["size"].initial = min(chosen, MOST_ITEMS)
        fields["reviewers"].queryset = possible_reviewers(run)


def _orders_for(run: Run) -> list[Order]:
    """List the queues that this run can fill."""
    unfit = {Order.CHOSEN}
    if next(iter(run.engine.metrics)) not in run.metrics:  # unscored, so nothing is worst
        unfit.add(Order.WORST)
    if not (run.dataset.kind == Kind.PHOTOS and run.job.is_done and suspected_labels(Tagging(run))):
        unfit.add(Order.SUSPECT)
    return [order for order in Order if order not in unfit]


class CommentForm(forms.Form):
    text = forms.CharField(max_length=5000)
    x = forms.FloatField(required=False)
    y = forms.FloatField(required=False)
    z = forms.FloatField(required=False)

    @property
    def point_mm(self) -> list[float] | None:
        point = [self.cleaned_data[axis] for axis in "xyz"]
        return None if None in point else point
