"""Turns a bad form into a refusal, for forms too small to be worth showing again with their errors."""

from collections.abc import Mapping
from typing import Any

from django import forms

from corpus.errors import Refused


def checked(form: forms.Form) -> dict[str, Any]:
    for field in form:
        if field.errors:
            raise Refused(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data


def whole_number(values: Mapping[str, Any], name: str, default: int | None = None) -> int:
    value = str(values.get(name, default))
    if not (value.isascii() and value.isdigit() and len(value) < 19):
        raise Refused(f"`{name}` must be a whole number.")
    return int(value)
