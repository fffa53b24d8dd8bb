import gettext
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.utils.translation.template import templatize

from annotation.taxonomy import presets

ROOT = Path(__file__).parents[2]
LANGUAGES = [code for code, _ in settings.LANGUAGES[1:]]


def marked_strings():
    sources = [templatize(path.read_text()) for path in (ROOT / "templates").rglob("*.html")]
    sources += [
        path.read_text() for app in ("annotation", "adjudication", "mandram") for path in (ROOT / app).rglob("*.py")
    ]
    calls = re.finditer(r"""\b(?:gettext|_)\(\s*u?(["'])(.+?)\1\s*\)""", "\n".join(sources))
    return {call[2] for call in calls}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_has_every_marked_string(language):
    catalogue = gettext.translation("django", settings.LOCALE_PATHS[0], [language])._catalog
    strings = marked_strings()
    assert len(strings) > 150
    assert strings - catalogue.keys() == set()
    assert [
        text
        for text in strings
        if set(re.findall(r"%\(\w+\)s", text)) != set(re.findall(r"%\(\w+\)s", catalogue[text]))
    ] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_preset_is_translated(language):
    for label in (label for preset in presets().values() for label in preset.walk()):
        assert label.translations[language].keys() >= {"name", "definition"}, label.key


def test_only_annotators_pages_follow_the_browsers_language(study):
    for person, page, language in (
        (study.person("anbu"), "", "es"),
        (study.owner, "", "en"),
        (study.owner, "people/", "en"),
    ):
        html = person.client.get(f"/p/study/{page}", headers={"Accept-Language": "es-MX,es"}).text
        assert f'<html lang="{language}">' in html
