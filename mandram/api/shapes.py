"""Short ways to say what a request or an answer holds. They validate the one, and document both."""

from functools import partial
from typing import Any

from django import forms
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers

LARGEST = 10**18 - 1
Field = Any

Text = partial(serializers.CharField, allow_blank=True, max_length=200_000)
Flag = serializers.BooleanField
Count = partial(serializers.IntegerField, min_value=0, max_value=LARGEST)
Number = partial(serializers.FloatField, allow_null=True)
Time = serializers.DateTimeField
Choice = serializers.ChoiceField
# A comment's id is a string, since JavaScript would round a large number.
Id = partial(serializers.RegexField, r"^[0-9]{1,18}$")
Object = serializers.DictField
Anything = partial(serializers.JSONField, allow_null=True)


@extend_schema_field(OpenApiTypes.BINARY)
class File(serializers.FileField):
    pass


def many(child: Field, **options: Any) -> Field:
    return serializers.ListField(child=child, **options)


def texts(**options: Any) -> Field:
    return many(Text(), **options)


def shape(name: str, /, **fields: Field) -> Any:
    """A named object. Call it for each place where it is used."""
    return type(inline_serializer(name, fields))


def fields_of(*pages: type[forms.Form], **options: Any) -> dict[str, Field]:
    """The fields of pages' forms, so that their limits are stated once."""
    fields: dict[str, Field] = {}
    for name, field in (pair for page in pages for pair in page().fields.items()):
        about: dict[str, Any] = {"help_text": field.help_text or field.label, "required": field.required} | options
        match field:
            case forms.IntegerField():
                limits: dict[str, Any] = {"min_value": field.min_value or 0, "max_value": field.max_value or 10**9}
                fields[name] = serializers.IntegerField(**limits, **about)
            case forms.BooleanField():
                fields[name] = Flag(**about)
            case forms.ChoiceField():
                fields[name] = Choice([key for key, _ in field.widget.choices], **about)
            case forms.CharField():
                kind = serializers.URLField if isinstance(field, forms.URLField) else serializers.CharField
                fields[name] = kind(max_length=field.max_length or 2000, allow_blank=not field.required, **about)
    return fields


Job = shape(
    "Job",
    id=Count(),
    kind=Text(),
    state=Text(help_text="queued, running, done or failed"),
    step=Text(),
    done=Count(),
    total=Count(),
    result=Object(),
    error=Text(),
    created=Time(),
)
Figures = shape("Figures", name=Text(), title=Text(), note=Text(), header=texts(), rows=many(serializers.ListField()))
Changed = shape("Changed", changed=Count())
Refusal = shape("Refusal", detail=Text())


def fields_in(thing: object, kind: Any, **others: Any) -> dict[str, Any]:
    """What a shape asks for, from `others` or else from the thing's attributes of the same names."""
    return {name: others[name] if name in others else getattr(thing, name) for name in kind._declared_fields}
