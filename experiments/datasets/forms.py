"""The form of the upload page, which also reads a stored file again."""

from typing import Any

from django import forms

from experiments.datasets.services import content_of
from experiments.models.base import NAME_LENGTH
from experiments.schemas import Setting, validated
from experiments.web.forms import SchemaForm, field_for
from inference.errors import InputError
from inference.formats.options import MEANINGS, ReadOptions
from inference.rankings import LISTS_CHOICES

_OTHER_SECTIONS = {
    "Blanks and spoiled ballots": "repeats skips overvotes ties unranked placeholders withdrawn",
    "The file": "format sheet header_line delimiter encoding",
}
_SUGGESTIONS = {"question": "question-names", "sheet": "sheet-names"}


class ReadForm(SchemaForm):
    file = forms.FileField(required=False, allow_empty_file=True)
    items = forms.FileField(
        required=False,
        label="Item names and attributes (optional)",
        help_text="A table with a header and a row for each item. One column holds the labels "
        "that the rankings use; result tables show the others beside them.",
    )
    name = forms.CharField(required=False, max_length=NAME_LENGTH, label="Name of the dataset")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(ReadOptions, *args, **kwargs)

    def fields_for(self, setting: Setting) -> dict[str, forms.Field]:
        field = field_for(setting)
        if setting.name == "lists":
            field = forms.ChoiceField(
                label="What does it mean when a list leaves an item out?",
                choices=list(LISTS_CHOICES.items()),
                widget=forms.RadioSelect,
                required=False,
            )
        elif setting.name in MEANINGS and isinstance(field, forms.ChoiceField):
            unset = [] if setting.default else [("", "Automatic")]
            field.choices, field.help_text = [*unset, *MEANINGS[setting.name].items()], ""
        elif setting.type is list:
            field.help_text = f"{field.help_text} One on each line."
        elif setting.type is str and not setting.choices:
            names = "column-names" if setting.name.endswith("_column") else ""
            field.widget.attrs |= {"placeholder": "Automatic", "autocomplete": "off"}
            field.widget.attrs["list"] = _SUGGESTIONS.get(setting.name, names) or False
        return {setting.name: field}

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        others = {title: names.split() for title, names in _OTHER_SECTIONS.items()}
        placed = {"layout", "lists"}.union(*others.values())
        first = ["layout", *(each.name for each in self.settings if each.name not in placed)]
        sections = {"Columns and layout": first} | others
        return [(title, [self[name] for name in names]) for title, names in sections.items()]

    def options(self) -> ReadOptions:
        """Return the choices made, or raise InputError."""
        for name, errors in self.errors.items():
            raise InputError(f"{self[name].label}: {errors[0]}")
        given = {k: value for k, value in self.values().items() if k in ReadOptions.model_fields}
        return validated(ReadOptions, given)

    def content(self, field: str) -> bytes | None:
        file = self.cleaned_data[field]
        return None if file is None else content_of(file)
