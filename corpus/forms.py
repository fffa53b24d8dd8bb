"""Checks what people send, and turns a fault into a refusal: for forms too small to show again with errors."""

from collections.abc import Mapping
from typing import Any

from django import forms

from corpus.errors import Refused
from corpus.privacy import scrub

LONGEST_NOTE = 2000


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


def written_note(value: Any) -> str:
    """Something that a person wrote about a comment, fit to store: they may have copied personal data into it."""
    text = str(value or "").replace("\0", "").encode(errors="replace").decode().strip()
    if len(text) > LONGEST_NOTE:
        raise Refused(f"A note can have at most {LONGEST_NOTE:,} characters.")
    return scrub(text).text if text else ""
