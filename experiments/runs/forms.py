"""The forms that launch runs."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest
from pydantic import BaseModel

from experiments.accounts.access import user_of
from experiments.inputs import as_typed
from experiments.kinds import askable_kinds, find_kind
from experiments.kinds.base import Kind
from experiments.models import Dataset, Poset, ReferenceRanking, Run, Status
from experiments.models.base import NAME_LENGTH, Owned
from experiments.schemas import Setting, as_id
from experiments.web.forms import SchemaForm

STORED = "_stored"
_PICKS: dict[str, tuple[type[Owned], str]] = {
    "poset": (Poset, "One relation or chain on each line, as in: tea > coffee > milk"),
    "reference": (ReferenceRanking, "One item on each line, best first"),
}


class PickingForm(SchemaForm):
    """A schema's form with a name for what it launches, and menus of the user's stored inputs."""

    def __init__(self, schema: type[BaseModel], user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(schema, *args, **kwargs)
        self.fields["title"] = forms.CharField(label="Name", max_length=NAME_LENGTH, required=False)
        self.folded.add("title")

    def menu(self, model: type[Owned], blank: str, **options: Any) -> forms.Field:
        choices = [("", blank), *model.visible_to(self.user).values_list("pk", "name")]
        return forms.TypedChoiceField(choices=choices, coerce=int, **options)

    def fields_for(self, setting: Setting) -> dict[str, forms.Field]:
        if not setting.picks:
            return super().fields_for(setting)
        model, hint = _PICKS[setting.picks]
        described = {"label": setting.title, "help_text": setting.help}
        box = {"rows": 3, "placeholder": hint, "aria-label": f"{setting.title}, typed"}
        box["data-unless"] = f"id_{setting.name}{STORED}"
        return {
            setting.name + STORED: self.menu(model, "Type it below", required=False, **described),
            setting.name: forms.CharField(label="", required=False, widget=forms.Textarea(box)),
        }

    def values(self) -> dict[str, Any]:
        values = super().values()
        values.pop("title", None)
        for name in [name for name in values if name.endswith(STORED)]:
            values[name.removesuffix(STORED)] = values.pop(name)
        return values


class LaunchForm(PickingForm):
    """The form of a kind of run. Its address may fill in fields, or name a run to clone `from`."""

    def __init__(self, kind: Kind[Any], request: HttpRequest) -> None:
        initial: dict[str, Any] = request.GET.dict()
        if source := as_id(initial.get("from")):
            run = Run.find(request.user, source)
            cloned = as_typed(kind.Params, run.params) | {
                "dataset": run.dataset_id,
                "run": run.fit_id,
            }
            initial = cloned | {"title": run.name} | initial
        super().__init__(kind.Params, user_of(request), request.POST or None, initial=initial)
        if kind.takes_dataset:
            self.fields = {"dataset": self.menu(Dataset, "Choose a dataset"), **self.fields}
        elif kind.takes_fit:
            self.fields = {"run": self._fits(initial.get("run")), **self.fields}

    @property
    def has_text(self) -> bool:
        """Whether items are typed into it."""
        return any(isinstance(field.widget, forms.Textarea) for field in self.fields.values())

    def _fits(self, wanted: Any) -> forms.Field:
        """Offer the latest fits, and the one that the address names."""
        fits = Run.visible_to(self.user).filter(kind__in=askable_kinds(), status=Status.SUCCEEDED)
        named = fits.filter(pk=as_id(wanted) or 0)
        choices = {
            pk: f"{name}: {find_kind(kind).title} (run {pk})"
            for some in (named, fits[:200])
            for pk, name, kind in some.values_list("pk", "name", "kind")
        }
        blank = {"": "Choose a fit" if choices else "Fit a model to a dataset first"}
        return forms.TypedChoiceField(label="Fitted model", choices=blank | choices, coerce=int)
