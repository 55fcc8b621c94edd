"""The launch form of any kind of run."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from experiments.forms import SchemaForm
from experiments.kinds.base import Kind
from experiments.models import Dataset, Poset, ReferenceRanking
from experiments.models.base import NAME_LENGTH, Owned
from experiments.schemas import Setting

STORED = "_stored"
_PICKS: dict[str, tuple[type[Owned], str]] = {
    "poset": (Poset, "One relation or chain on each line, as in: tea > coffee > milk"),
    "reference": (ReferenceRanking, "One item on each line, best first."),
}


def _menu(model: type[Owned], user: User, blank: str, **options: Any) -> forms.Field:
    choices = [("", blank), *model.visible_to(user).values_list("pk", "name")]
    return forms.TypedChoiceField(choices=choices, coerce=int, **options)


class LaunchForm(SchemaForm):
    def __init__(self, kind: Kind[Any], user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(kind.Params, *args, **kwargs)
        if kind.takes_dataset:
            self.fields = {"dataset": _menu(Dataset, user, "Choose a dataset"), **self.fields}
        self.fields["run_name"] = forms.CharField(
            label="Name", max_length=NAME_LENGTH, required=False, help_text="For the list of runs."
        )
        self.folded.add("run_name")

    def fields_for(self, setting: Setting) -> dict[str, forms.Field]:
        if not setting.picks:
            return super().fields_for(setting)
        model, hint = _PICKS[setting.picks]
        menu = _menu(
            model, self.user, "Type it below", label=setting.title, help_text=setting.help,
            required=False,
        )  # fmt: skip
        box = forms.Textarea(
            {
                "rows": 3,
                "placeholder": hint,
                "data-unless": f"id_{self.add_prefix(setting.name)}{STORED}",
            }
        )
        box.attrs["aria-label"] = setting.title
        typed = forms.CharField(label="", required=False, widget=box)
        return {setting.name + STORED: menu, setting.name: typed}

    def values(self) -> dict[str, Any]:
        values = super().values()
        values.pop("run_name", None)
        for name in [name for name in values if name.endswith(STORED)]:
            values[name.removesuffix(STORED)] = values.pop(name)
        return values
