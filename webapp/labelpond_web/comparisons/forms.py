import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.template.defaultfilters import filesizeformat

from labelpond.errors import InputError
from labelpond.limits import limits
from labelpond.registry import Registry
from labelpond.segmentation.reading.values import LARGEST_LABEL
from labelpond.settings import Setting, list_settings, override

SETTING = "set-"


class SweepForm(forms.Form):
    """`state` is the form's values so far. Its presets and choices decide what fields there are."""

    name = forms.CharField(max_length=120, required=False, help_text="By default, what varies.")
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=0)

    def __init__(self, registry: Registry[Any], state: QueryDict, *, submitted: bool) -> None:
        super().__init__(state if submitted else None, initial={"seed": state.get("seed", 0)})
        self.registry = registry
        chosen = state.getlist("preset") if state else [registry.default]
        self.presets = [name for name in registry if name in chosen]
        self.values: dict[str, list[str]] = {}
        for setting in (s for name in self.presets for s in _settings(registry[name], state)):
            if setting.key not in self.values:
                typed = state.getlist(SETTING + setting.key)
                self.values[setting.key] = typed if setting.choices else _split(setting, typed)
                self.fields[SETTING + setting.key] = _field(setting, typed)

    def preset_choices(self) -> list[tuple[str, str]]:
        return [(name, self.registry.summaries[name]) for name in self.registry]

    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(SETTING)]


def _settings(method: Any, state: QueryDict, within: str = "") -> Iterator[Setting]:
    """Yield the method's settings, with those that each ticked choice brings."""
    for setting in (each for each in list_settings(method) if each.key.startswith(within)):
        if not setting.is_for_one_case:
            yield setting
        for text in set(setting.choices).intersection(state.getlist(SETTING + setting.key)):
            with suppress(InputError):  # reported once the whole grid is known
                yield from _settings(
                    override(method, {setting.key: text}), state, f"{setting.key}."
                )


def _split(setting: Setting, typed: list[str]) -> list[str]:
    """Split the typed values. A value that is not a number may itself be a list, with commas."""
    text = "".join(typed[-1:])
    parts = re.split(r"[,\s]" if setting.bounds and ";" not in text else ";", text)
    return [part.strip() for part in parts if part.strip()]


def _field(setting: Setting, typed: list[str]) -> forms.Field:
    options: dict[str, Any] = {"label": setting.key, "required": False}
    if setting.choices:
        return forms.MultipleChoiceField(
            choices=[(name, name) for name in setting.choices],
            widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
            initial=typed,
            help_text=setting.help,
            **options,
        )
    return forms.CharField(
        widget=forms.TextInput({"placeholder": setting.text or "auto"}),
        initial="".join(typed[-1:]),
        help_text=f"{setting.help} ({setting.bounds})" if setting.bounds else setting.help,
        **options,
    )


class UploadForm(forms.Form):
    file = forms.FileField()
    name = forms.CharField(max_length=120, required=False, help_text="By default, the file's name.")

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        if file.size > limits().upload_bytes:
            raise forms.ValidationError(f"The limit is {filesizeformat(limits().upload_bytes)}.")
        return file


class MasksForm(UploadForm):
    file = forms.FileField(
        label="Archive of masks",
        help_text="A zip or tar.gz with one mask a case, named after the case or in its folder.",
    )


class ScoresForm(UploadForm):
    file = forms.FileField(
        label="Scores",
        help_text="A table with a row for each photo and a column for each concept; a table with "
        "the columns image, concept and score; or an ImageCLEF-style run file.",
    )
    threshold = forms.FloatField(
        initial=0.5, help_text="The least score that gives a tag, if the file holds no decisions."
    )
    columns = forms.CharField(
        label="Concepts of a run file",
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Only for a file with no header: its concepts in order, one a line.",
    )

    def clean_columns(self) -> list[str]:
        """ImageCLEF's own lists put a number and a tab before each name."""
        lines = (line.strip() for line in self.cleaned_data["columns"].splitlines())
        return [re.sub(r"^\d+\t", "", line) for line in lines if line]


class MappingForm(forms.Form):
    def __init__(self, data: QueryDict | None, suggested: Iterable[tuple[int, int]]) -> None:
        super().__init__(data)
        for label, value in suggested:
            self.fields[str(label)] = forms.IntegerField(
                label=f"Label {label} becomes", min_value=0, max_value=LARGEST_LABEL, initial=value
            )

    def mapping(self) -> dict[int, int]:
        return {int(label): value for label, value in self.cleaned_data.items()}
