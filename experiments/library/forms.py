"""The editors of posets and reference rankings, for users' pages and the admin alike."""

from typing import Any

from django import forms

from experiments.inputs import parse_ranking
from experiments.models import Poset, ReferenceRanking
from inference.errors import InputError
from inference.formats import read_poset
from inference.posets import format_poset, parse_poset


class EntryForm(forms.ModelForm):  # type: ignore[type-arg]
    """An entry whose content is typed as `text`."""

    field_order = ["name", "text", "file"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["text"] = self.show()

    def clean(self) -> None:
        if "text" in self.cleaned_data:
            try:
                self.read(self.cleaned_data["text"])
            except InputError as error:
                self.add_error("text", str(error))

    def show(self) -> str:
        raise NotImplementedError

    def read(self, text: str) -> None:
        raise NotImplementedError


class PosetForm(EntryForm):
    text = forms.CharField(
        label="Relations",
        widget=forms.Textarea({"rows": 10, "placeholder": "tea > coffee > milk\ntea > juice"}),
        help_text="One relation or chain on each line; the item on the left ranks higher. "
        "A name on its own adds an item with no relation.",
        required=False,
    )
    file = forms.FileField(
        label="Or a file",
        help_text="An edge list, adjacency matrix, or lines as above. It replaces what is typed.",
        required=False,
    )

    class Meta:
        model = Poset
        fields = ["name", "description", "tags"]
        widgets = {"description": forms.Textarea({"rows": 2}), "tags": forms.TextInput}

    def show(self) -> str:
        return format_poset(self.instance.order)

    def read(self, text: str) -> None:
        file = self.cleaned_data.get("file")
        if not (file or text):
            raise InputError("Type the relations, or choose a file.")
        self.instance.order = read_poset(file.read(), file.name) if file else parse_poset(text)


class ReferenceForm(EntryForm):
    text = forms.CharField(
        label="Items",
        widget=forms.Textarea({"rows": 10, "placeholder": "tea\ncoffee\nmilk"}),
        help_text="Best first: one on each line, or all on one line as a > b > c.",
    )

    class Meta(PosetForm.Meta):
        model = ReferenceRanking  # type: ignore[assignment]

    def show(self) -> str:
        return "\n".join(self.instance.items)

    def read(self, text: str) -> None:
        self.instance.items = parse_ranking(text)
