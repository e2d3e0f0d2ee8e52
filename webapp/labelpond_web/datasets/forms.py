"""The forms that correct how an upload was read."""

from typing import Any

from django import forms

from labelpond_web.datasets.importing import imports
from labelpond_web.datasets.models import Import, Kind
from labelpond_web.datasets.schemas import TITLES

SEPARATORS = {
    "auto": "Detect",
    "commas": "Commas",
    "semicolons": "Semicolons",
    "bars": "Bars",
    "spaces": "Spaces",
    "none": "Nothing: a cell is one tag",
}
SPLITS = {"given": "The given one, if there is one", "seeded": "Seeded and stratified"}
ABSENT = {"no": "Means “no”", "unknown": "May have been forgotten"}
GROUPS = {"": "Nothing else", "folder": "Each folder", "day": "Each day", "camera": "Each camera"}
AXES = {"across": "Pixel width (mm)", "down": "Pixel height (mm)", "between": "Slice distance (mm)"}


def _either(label: str, no: str, yes: str, help_text: str = "") -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=[("False", no), ("True", yes)],
        coerce=lambda value: str(value) == "True",  # the initial value is coerced too, as a bool
        help_text=help_text,
    )


class PreviewForm(forms.Form):
    """Shows only the fields that bear on this upload."""

    name = forms.CharField(max_length=120, required=False)
    kind = forms.ChoiceField(
        label="It holds", choices=[(Kind.PHOTOS, "Photos"), (Kind.SCANS, "Brain MRI")]
    )
    replace = _either("Where a name is taken by a different file", "Keep both", "Replace the old")
    overwrite = _either(
        "Where the files disagree with later changes", "Keep those changes", "Follow the files"
    )

    def __init__(self, imported: Import, data: Any = None) -> None:
        self.imported, summary = imported, imported.summary
        initial = imported.choices.model_dump()
        super().__init__(data, initial=initial | initial["labels"], label_suffix="")
        self.initial["kind"] = imported.choices.kind or (summary and summary.kind)
        if summary:
            self.fields["name"].widget.attrs["placeholder"] = imports.name_for(imported)
        self.keep(not imported.dataset, "name", "kind")
        self.keep(imported.dataset, "replace", "overwrite")

    def keep(self, condition: object, *names: str) -> None:
        for name in () if condition else names:
            del self.fields[name]

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class PhotosForm(PreviewForm):
    source = forms.ChoiceField(label="Labels from")
    separator = forms.ChoiceField(label="Tags are separated by", choices=SEPARATORS)
    column = forms.CharField(
        label="Column of tags", required=False, max_length=200, help_text="Empty to detect it."
    )
    absent = forms.ChoiceField(label="A tag that a photo lacks", choices=ABSENT)
    keep_tags = _either("A photo’s new tags", "Replace its old ones", "Join its old ones")
    split = forms.ChoiceField(choices=SPLITS)
    test_share = forms.FloatField(
        min_value=0, max_value=0.9, help_text="Duplicates stay on one side."
    )
    group = forms.ChoiceField(label="Also keep on one side", required=False)
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1)

    def __init__(self, imported: Import, data: Any = None) -> None:
        super().__init__(imported, data)
        summary = imported.photo_summary
        options, sources = imported.choices.labels, summary.alternatives
        titles = [(each.id, f"{each.title}: {each.photos:,}") for each in sources]
        self.fields["source"].choices = titles  # type: ignore[attr-defined]
        self.initial["source"] = options.source or summary.source
        if (detected := summary.separator) and options.separator == "auto":
            self.initial["separator"] = detected
        if options.absent == "auto":
            self.initial["absent"] = summary.absent
        groups = GROUPS | {name: f"Each {name}" for name in summary.columns}
        self.fields["group"].choices = groups  # type: ignore[attr-defined]
        has_split = summary.has_split
        self.keep(summary.columns or options.column, "column")
        self.keep(summary.concepts, "absent")
        self.keep(len(sources) > 1, "source")
        self.keep(detected or options.separator != "auto", "separator")
        self.keep(imported.dataset, "keep_tags")
        self.keep(has_split or options.split == "seeded", "split")
        self.keep(not has_split, "test_share", "group", "seed")

    def changes(self) -> dict[str, Any]:
        changes, labels = super().changes(), self.imported.choices.labels.model_dump()
        labels = {key: changes.pop(key, value) for key, value in labels.items()}
        return changes | {"labels": labels}


class ScansForm(PreviewForm):
    mask_labels = forms.TypedChoiceField(
        label="The masks’ values mean",
        choices={"": "Detect", **TITLES},
        empty_value=None,
        required=False,
    )
    codes = _either("Cases are named", "As below", "By codes", "Codes keep names out of Labelpond.")
    stack_slices = forms.NullBooleanField(
        label="Numbered images are",
        required=False,
        widget=forms.Select(
            choices=[("", "Detect"), (True, "Slices of a volume"), (False, "Separate cases")]
        ),
    )

    def __init__(self, imported: Import, data: Any = None) -> None:
        super().__init__(imported, data)
        for axis, title in AXES.items():
            self.fields[axis] = forms.FloatField(label=title, min_value=0.001, required=False)
        self.initial.update(zip(AXES, imported.choices.spacing or (), strict=False))
        self.initial["codes"] = imported.uses_codes
        self.keep(imported.scan_summary.has_pictures, "stack_slices", *AXES)

    def clean(self) -> None:
        if 0 < len([axis for axis in AXES if self.cleaned_data.get(axis)]) < len(AXES):
            raise forms.ValidationError("Give all three sizes, or none.")

    def changes(self) -> dict[str, Any]:
        changes = {key: value for key, value in super().changes().items() if key not in AXES}
        spacing = [self.cleaned_data.get(axis) for axis in AXES]
        return changes | {"spacing": spacing if all(spacing) else None}


def form_for(imported: Import, data: Any = None) -> PreviewForm:
    if (summary := imported.summary) is None:
        return PreviewForm(imported, data)
    return (PhotosForm if summary.kind == Kind.PHOTOS else ScansForm)(imported, data)
