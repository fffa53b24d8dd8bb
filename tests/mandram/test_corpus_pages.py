import io
import unicodedata

import pytest
from django.conf import settings
from playwright.sync_api import expect

from adjudication import sessions
from annotation.queueing import hold_comment
from corpus.errors import Refused
from tests.browser import check_page
from tests.study import HD, HOPE, HT, NONE, table

TAMIL = "திருநங்கைகளை மதிக்க வேண்டும் என்று சொன்னார்"


def found(study, **query):
    return [row["comment"].text for row in study.owner.get("comments/", **query).context["rows"]]


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("திருநங்கை", [TAMIL]),
        (unicodedata.normalize("NFD", "சொன்னார்"), [TAMIL]),
        ("ORGULLO  cancion", ["Una canción de orgullo"]),
        ('"orgullo de"', []),
        ("திருநங்கைகள்", [TAMIL]),
        ("100%", ["100% true 🌈"]),
        ("🌈", ["100% true 🌈"]),
        ("_", []),
    ],
)
def test_search(study, query, texts):
    study.add(TAMIL, "Una canción de orgullo", "100% true 🌈", "1000 times")
    assert found(study, q=query) == texts


def test_the_label_filter_follows_votes_decisions_and_imports(study):
    study.vote_as({"sure": [HD] * 3, "partly": [HD, HD, HT], "overruled": [HD, HD, NONE]})
    sessions.decide(study.session(), 0, study.owner.member, [HOPE])
    study.load(table(["text", "label"], ["imported", "homophobic"]))
    assert [found(study, label=key) for key in ("homophobic", HD, HOPE)] == [
        ["sure", "partly", "imported"],
        ["sure"],
        ["overruled"],
    ]
    hold_comment(study.comment("sure"), "a test")
    totals = [
        study.owner.get("comments/", **query).context["total"]
        for key in ("homophobic", HOPE, NONE)
        for query in ({"label": key}, {"label": key, "state": "ready"}, {"label": key, "q": "part"})
    ]
    assert totals == [3, 2, 1, 1, 1, 0, 0, 0, 0]


def test_the_label_filter_keeps_to_its_project(make_study):
    own, other = make_study("own"), make_study("other")
    other.vote_as({"theirs": [HD] * 3, "decided": [HD, HD, NONE]})
    sessions.decide(other.session(), 0, other.owner.member, [HD])
    assert found(own, label=HD) == []
    own.load(table(["text", "label"], ["ours", HD]))
    assert (found(own, label=HD), found(other, label=HD)) == (["ours"], ["theirs", "decided"])


def test_pages_follow_one_another(study):
    study.add(*(f"comment {number}" for number in range(60)))
    first = study.owner.get("comments/").context
    assert (first["total"], len(first["rows"])) == (60, 50)
    assert found(study, after=first["after"]) == [f"comment {number}" for number in range(50, 60)]


def test_sizes_for_each_language(make_study):
    study = make_study(languages=["en", "ta"])
    study.add("one two", "three", language="en")
    study.add("அன்பு", language="ta")
    assert study.owner.get("sources/").context["sizes"] == [
        {"language": "en", "comments": 2, "words": 3, "letters": 12},
        {"language": "ta", "comments": 1, "words": 1, "letters": 5},
    ]


def test_a_label_that_only_the_job_meets_is_offered_for_mapping(study):
    file = io.BytesIO(table(["text", "label"], *([f"row {at}", NONE] for at in range(2100)), ["last", "odd"]).encode())
    page = study.owner.post("import/", files=file).url.split("/", 3)[3]
    study.owner.post(page, start="")
    with pytest.raises(Refused, match="odd"):
        study.finish_jobs()
    assert study.owner.get(page).context["unknown"] == [("odd", "")]
    study.owner.post(page, cancel="")
    assert list(settings.STAGING.iterdir()) == []


@pytest.mark.sqlite_only
def test_import_review_and_erase_in_the_browser(install, browser):
    install.json("create", "study", "--taxonomy", "homotransphobia", "--languages", "en,ta")
    install.serve("--processes", 1)
    page = browser.join(install.json("invite", "study", "malar", "--role", "coordinator")["url"])
    page.goto(f"{install.url}/p/study/import/")
    sheet = "My notes\n\ntext;original;label\n"
    sheet += "first gloss;mail kavi@example.com today;anti-gay\ngloss;Quill was there;\n"
    files = {"<b>sheet.csv": sheet, "lines.txt": "one line of text\nanother line of text\n"}
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.get_by_text("first gloss")).to_be_visible()
    page.get_by_role("combobox", name="Comment").first.select_option("original")
    expect(page.get_by_text("mail [EMAIL] today")).to_be_visible()
    page.get_by_label("anti-gay").select_option("homophobic")
    check_page(page, "preview")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Imported 4 of 4 rows")
    expect(page.get_by_role("heading", level=2).first).to_contain_text("<b>sheet.csv")

    for pk in (2, 3, 4):
        page.goto(f"{install.url}/p/study/comments/{pk}/")
        page.get_by_role("button", name="Hold it").click()
    page.get_by_role("link", name="Review", exact=True).click()
    page.locator("#chosen").dblclick(position={"x": 10, "y": 15})
    expect(page.get_by_label("Words to mask")).to_have_value("Quill")
    check_page(page, "review-held")
    for key, heading in (("m", "2 held comments"), ("c", "1 held comment"), ("e", "Erase 1 comment?")):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    check_page(page, "erase")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("has left the database's files")).to_be_visible()
    assert [(comment["text"], comment["held"]) for comment in install.comments("study")] == [
        ("mail [EMAIL] today", False),
        ("[NAME] was there", False),
        ("one line of text", False),
    ]


def test_a_search_keeps_to_its_project_when_their_imports_alternate(make_study):
    study, other, empty = make_study(), make_study("other"), make_study("empty")
    study.add("word one")
    other.add("word two")
    study.add("word three")
    assert [found(each, q="word") for each in (study, other, empty)] == [["word one", "word three"], ["word two"], []]
