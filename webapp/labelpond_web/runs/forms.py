from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms

from labelpond.errors import InputError
from labelpond.settings import Setting, list_settings, override
from labelpond_web.datasets.models import Dataset
from labelpond_web.runs.engines import ENGINES
from labelpond_web.runs.models import Run
from labelpond_web.runs.obstacles import Obstacles

SETTING = "set-"


class LaunchForm(forms.Form):
    """Generated from the parameter classes. `state`, its values so far, decides its fields."""

    name = forms.CharField(max_length=120, required=False, help_text="By default, the preset's.")
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=0)

    def __init__(self, dataset: Dataset, state: Mapping[str, Any], *, submitted: bool):
        self.presets = presets = ENGINES[dataset.kind].presets
        self.obstacles = Obstacles(dataset)
        workable = [name for name in presets if not self.obstacles.to_preset(presets[name])]
        default = presets.default if presets.default in workable or not workable else workable[0]
        self.preset = state["preset"] if state.get("preset") in presets.named else default
        self.changes: dict[str, str] = {}
        # Until the page has caught up with a new preset, it still holds the old one's values.
        typed = state if state.get("settings-of", self.preset) == self.preset else {}
        settings = self._follow(presets[self.preset], typed)
        initial = {key: state[key] for key in ("name", "seed") if key in state}
        super().__init__(state if submitted else None, initial=initial)
        for setting in settings:
            if setting.key in self.changes or not setting.is_for_one_case:
                self.fields[SETTING + setting.key] = _field(setting, self.changes.get(setting.key))

    def _follow(self, method: Any, state: Mapping[str, Any]) -> list[Setting]:
        """Note each changed setting. A changed choice may bring settings of its own."""
        seen: list[Setting] = []
        while unseen := list(list_settings(method))[len(seen) :]:
            setting = unseen[0]
            seen.append(setting)
            text = state.get(SETTING + setting.key, setting.text)
            if text != setting.text:
                self.changes[setting.key] = text
                with suppress(InputError):  # reported on launch, once all the changes are known
                    method = override(method, {setting.key: text})
        self.downloads = method.pending_downloads()
        self.obstacle = self.obstacles.to(method)
        return seen

    def preset_choices(self) -> list[tuple[str, str, str]]:
        """List each preset's name and summary, and why it cannot work here, if it cannot."""
        return [
            (name, self.presets.summaries[name], self.obstacles.to_preset(self.presets[name]))
            for name in self.presets
        ]

    def query(self) -> dict[str, str]:
        """Return the parameters of the URL that opens the form as it is now."""
        changes = {SETTING + key: text for key, text in self.changes.items()}
        return {"preset": self.preset, **self.initial, **changes}

    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(SETTING)]


class NotesForm(forms.Form):
    name = forms.CharField(max_length=120)
    note = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 4}))


class ApplyForm(forms.Form):
    def __init__(self, run: Run, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        alike = run.dataset.project.datasets.imported().filter(kind=run.dataset.kind)
        self.fields["dataset"] = forms.ModelChoiceField(alike, empty_label=None)


def _field(setting: Setting, typed: str | None) -> forms.Field:
    options: dict[str, Any] = {
        "label": setting.key,
        "help_text": f"{setting.help} ({setting.bounds})" if setting.bounds else setting.help,
        "initial": setting.text if typed is None else typed,
        "required": False,
    }
    if setting.choices:
        choices = [(name, name) for name in setting.choices]
        return forms.CharField(widget=forms.Select({"hx-get": "."}, choices), **options)
    return forms.CharField(widget=forms.TextInput({"placeholder": "auto"}), **options)
