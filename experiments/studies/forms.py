"""The forms that start studies."""

from typing import Any

from django import forms
from django.http import HttpRequest

from experiments.accounts.access import user_of
from experiments.kinds import find_kind, listed_kinds
from experiments.kinds.base import Kind
from experiments.runs.forms import LaunchForm, PickingForm
from experiments.schemas import typed_value
from experiments.studies import sweep
from experiments.studies.base import Study
from inference.errors import InputError


def form_for(study: Study[Any], request: HttpRequest) -> PickingForm:
    if study is sweep.study:
        return SweepForm(find_kind(request.GET.get("kind") or listed_kinds()[0].name), request)
    preset = study.presets.get(request.GET.get("preset", ""))
    return PickingForm(study.Params, user_of(request), request.POST or None, initial=preset)


class SweepForm(LaunchForm):
    """A kind's launch form, with one or two of its settings to vary."""

    def __init__(self, kind: Kind[Any], request: HttpRequest) -> None:
        super().__init__(kind, request)
        self.kind = kind
        plain = [each for each in self.settings if not each.picks and each.type is not list]
        choices = [(setting.name, setting.title) for setting in plain]
        for setting in plain:
            self.fields[setting.name].required = False
        quick = next(iter(kind.sweep.items()), ("seed", [1, 2, 3]))
        hint = "Separated by commas. They replace that setting's own value."
        self.fields = {
            "vary": forms.ChoiceField(label="Vary", choices=choices, initial=quick[0]),
            "over": forms.CharField(
                label="Over the values", initial=", ".join(map(str, quick[1])), help_text=hint
            ),
            **self.fields,
            "vary2": forms.ChoiceField(
                label="Also vary", choices=[("", "Nothing"), *choices], required=False
            ),
            "over2": forms.CharField(label="Over the values", required=False, help_text=hint),
        }
        self.folded |= {"vary2", "over2"}

    def values(self) -> dict[str, Any]:
        values = super().values()
        axes = [(values.pop(f"vary{n}", ""), values.pop(f"over{n}", "")) for n in ("", "2")]
        grid = {name: _parse_values(text) for name, text in axes if name}
        return {"kind": self.kind.name, "params": values, "grid": grid}


def _parse_values(text: str) -> list[Any]:
    try:
        return list(typed_value(f"[{text}]"))
    except InputError:  # words
        return [word.strip() for word in text.split(",") if word.strip()]
