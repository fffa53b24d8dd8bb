"""Template filters that every page has."""

from django import template
from django.utils.translation import gettext

from corpus.language import language_name
from corpus.models import ALL

register = template.Library()


@register.filter
def language(code: str) -> str:
    """A language's name, in the page's language where Django has it."""
    return "All languages" if code == ALL else "-".join(map(gettext, language_name(code).split("-")))


@register.filter
def lang(code: str) -> str:
    """The `lang` attribute for a comment. A mix has no tag of its own, so it takes its first language's."""
    first = code.split("-")[0]
    return first if len(first) <= 3 and first != ALL else ""


@register.filter
def level(name: str) -> str:
    return f"{name} classes" if name.isdigit() else name.capitalize()


@register.filter
def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}".replace("-0.000", "0.000").replace("-", "−")


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
