"""Forms made from parameter schemas, and how every form looks."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from pydantic import BaseModel

from experiments.schemas import Setting, SettingsError, settings_of, to_json, typed_value
from inference.errors import InputError


class Field(forms.BoundField):
    """Gives each widget its Bootstrap class."""

    def build_widget_attrs(self, attrs: dict[str, Any], widget: Any = None) -> dict[str, Any]:
        widget = widget or self.field.widget
        style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        if isinstance(widget, forms.CheckboxInput | forms.RadioSelect):
            style = "form-check-input"
        if self.errors:
            style += " is-invalid"
        return {"class": style} | super().build_widget_attrs(attrs, widget)


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
    bound_field_class = Field


class ValueField(forms.CharField):
    """A number, a list or a table."""

    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        try:
            return typed_value(text)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def prepare_value(self, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value
        text = to_json(value).replace(",", ", ")
        return text[1:-1] if text.count("[") == 1 and "," in text else text


class LinesField(forms.CharField):
    """A list of texts, one on each line."""

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(value) or "").splitlines()
        return [line.strip() for line in lines if line.strip()]

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value


def field_for(setting: Setting) -> forms.Field:
    shared: dict[str, Any] = {
        "label": setting.title,
        "help_text": setting.help,
        "initial": setting.default if setting.suggested is None else setting.suggested,
        "required": setting.required and setting.type is not bool,
    }
    if setting.choices:
        unset = [("", "Automatic")] if setting.default is None and not setting.required else []
        return forms.ChoiceField(
            choices=unset + [(name, name) for name in setting.choices], **shared
        )
    if setting.type is list:
        return LinesField(widget=forms.Textarea({"rows": 2}), **shared)
    return _FIELDS[setting.type](**shared)


_FIELDS: dict[type, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    float: forms.FloatField,
    str: forms.CharField,
    object: ValueField,
}


class SchemaForm(forms.Form):
    """A field for each setting of a schema. The schema itself checks the values."""

    def __init__(self, schema: type[BaseModel], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.settings = settings_of(schema)
        self.folded: set[str] = set()
        for setting in self.settings:
            fields = self.fields_for(setting)
            self.fields |= fields
            if setting.advanced:
                self.folded |= set(fields)

    def fields_for(self, setting: Setting) -> dict[str, forms.Field]:
        return {setting.name: field_for(setting)}

    def values(self) -> dict[str, Any]:
        """Return what was filled in, leaving the rest to the schema's defaults."""
        return {name: value for name, value in self.cleaned_data.items() if value not in _UNSET}

    def refuse(self, error: InputError) -> None:
        """Show an error, beside its field if it has one."""
        if isinstance(error, SettingsError) and error.by_field.keys() <= self.fields.keys():
            for name, text in error.by_field.items():
                self.add_error(name, text)
        else:
            self.add_error(None, str(error))

    @property
    def unfolded(self) -> bool:
        """Whether a folded setting needs to be seen."""
        return any(name in self.errors for name in self.folded)


_UNSET: tuple[Any, ...] = (None, "", [])
