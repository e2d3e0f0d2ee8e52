from typing import Any

from django import forms
from django.contrib.auth.models import User

from labelpond.errors import InputError
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.server_files import resolve_folder
from labelpond_web.projects.models import Role
from labelpond_web.runs.models import Run


class RunChoiceField(forms.ModelChoiceField):
    """Runs on different datasets often have one name."""

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} on {obj.dataset}"


class WatchForm(forms.Form):
    folder = forms.CharField(help_text="A folder on the server, within those that it allows.")

    def __init__(self, dataset: Dataset, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        alike = dataset.project.datasets.filter(kind=dataset.kind)
        self.fields["source"] = RunChoiceField(
            Run.objects.filter(dataset__in=alike).exclude(model="").select_related("dataset"),
            required=False,
            label="Apply the model of",
            empty_label="No run: only import",
        )
        able = dataset.project.memberships.filter(role__gte=Role.REVIEWER).values("user")
        self.fields["reviewers"] = forms.ModelMultipleChoiceField(
            User.objects.filter(pk__in=able, is_active=True).order_by("username"),
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="They share a review of the least confident of each batch.",
        )
        self.fields["review_size"] = forms.IntegerField(
            min_value=1, max_value=1000, initial=20, label="Items in each review"
        )

    def clean_folder(self) -> str:
        try:
            return str(resolve_folder(self.cleaned_data["folder"]))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
