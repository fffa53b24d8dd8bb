"""The main job, in Chromium, against the real server and worker."""

import json
import re
import zipfile
from collections import Counter

import krippendorff
import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.browser import PASSWORD, PHONE, check_page
from tests.study import COUNTER, HD, HOPE, HT, NONE, TD, TT, scrape

pytestmark = [pytest.mark.long] if settings.POSTGRES else []
KEYS = {HD: "1", HT: "2", TD: "3", TT: "4", COUNTER: "5", HOPE: "6", NONE: "7"}
CUES = {
    HD: "mocking",
    HT: "menacing",
    TD: "sneering",
    TT: "warning",
    COUNTER: "objecting",
    HOPE: "cheering",
    NONE: "idle",
}
TOPICS = ["rivers", "cinema tonight", "the long election", "mangoes in season now", "buses", "a quiet wedding"]
PRIVATE = ["9840054321", "kavi.arasan92", "example.org/kavi", "Meena", "Sundaram", "kavi_92"]
FILE = scrape(
    ("top", "Meena Sundaram", "idle: call 9840054321 or write to kavi.arasan92@example.com"),
    ("top.1", "@kavi_92", "Meena Sundaram idle <b>and</b> https://example.org/kavi"),
    ("top.2", "Meena Sundaram", "@kavi_92 disputed remark"),
    *((f"{cue}{at}", "", f"{cue} {topic}") for cue in CUES.values() for at, topic in enumerate(TOPICS)),
    ("copy", "", "IDLE rivers!!"),
)
COMMENTS = 46


def label_of(text, annotator):
    if "disputed" in text:
        return [HD, HT, NONE][annotator]
    return next(label for label, cue in CUES.items() if cue in text.lower())


def go(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name, exact=True).click()


def create_project(page):
    page.get_by_label("Name").fill("First study")
    page.get_by_label(re.compile("^Homophobia and transphobia")).check()
    check_page(page, "new-project")
    page.get_by_role("button", name="Create the project").click()
    check_page(page, "home-empty")


def invite(page, alias):
    go(page, "People")
    page.get_by_label("Alias").fill(alias)
    page.get_by_role("button", name="Make their link").click()
    return page.get_by_label("Invitation link").input_value()


def upload(page):
    go(page, "Home")
    page.get_by_role("link", name="Import comments").click()
    check_page(page, "import")
    page.locator("[type=file]").set_input_files(
        {"name": "scrape.json", "mimeType": "text/plain", "buffer": FILE.encode()}
    )
    expect(page.get_by_text("idle: call [PHONE] or write to [EMAIL]")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Imported {COMMENTS} of {COMMENTS} rows")
    check_page(page, "import-report")


def label_everything(page, annotator):
    page.get_by_role("link", name="Start labelling").click()
    page.get_by_role("button", name="I understand").click()
    comment, text = page.locator("#comment .text"), ""
    for number in range(COMMENTS):
        expect(comment).to_be_visible()
        expect(comment).not_to_have_text(text)
        text = comment.inner_text()
        if number == 1:
            assert text.endswith("idle <b>and</b> [URL]")
            expect(page.locator("#before .text")).to_have_text(["idle: call [PHONE] or write to [EMAIL]"])
            expect(page.locator("#after .text")).to_have_text(["[USER] disputed remark"])
            assert page.locator("#thread .speaker").all_inner_texts() == ["A", "B", "A"]
        if page.viewport_size == PHONE:
            page.locator(f"[data-label={label_of(text, annotator)}]").tap()
        else:
            page.keyboard.press(KEYS[label_of(text, annotator)])
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()


def adjudicate(facilitator, annotator):
    go(facilitator, "Disputes")
    expect(facilitator.get_by_role("heading", level=1)).to_have_text("1 dispute waiting")
    facilitator.get_by_role("button", name="Start a session").click()
    facilitator.get_by_role("button", name="I understand").click()
    annotator.get_by_role("link", name="Back to the project").click()
    annotator.get_by_role("link", name="Join session 1").click()
    facilitator.get_by_label("Reason").fill("It mocks, ")
    annotator.get_by_label("Homophobic derogation").check()
    expect(facilitator.get_by_text("1 cast so far")).to_be_visible()
    facilitator.keyboard.type("with no threat")
    facilitator.get_by_role("button", name="Reveal").click()
    expect(annotator.get_by_text("This re-vote is closed")).to_be_visible()
    check_page(annotator, "session-annotator")
    facilitator.keyboard.type("1, see rule 2")
    facilitator.keyboard.press("Enter")
    expect(annotator.get_by_text("That was the last dispute")).to_be_visible()
    facilitator.get_by_role("button", name="Close the session").click()
    expect(annotator.get_by_text("This session is closed")).to_be_visible()


def alphas(page):
    go(page, "Agreement")
    return page.locator("tbody th, tbody strong").all_inner_texts()


def reference_alphas():
    coarse = {7: {}, 5: {HT: HD, TT: TD}, 3: {HT: HD, TT: TD, COUNTER: NONE, HOPE: NONE}}
    votes = [[label_of(json.loads(line)["text"], person) for line in FILE.splitlines()] for person in range(3)]
    figures = []
    for size in (3, 5, 7):
        numbered = [[int(KEYS[coarse[size].get(vote, vote)]) for vote in row] for row in votes]
        figures += [f"{size} classes", f"{krippendorff.alpha(numbered, level_of_measurement='nominal'):.3f}"]
    return figures


def test_from_a_scrape_to_a_baseline_table(install, browser):
    owner = browser.person()
    first_link = install.serve()
    owner.goto(first_link)
    owner.get_by_label("Alias").fill("malar")
    owner.get_by_label("Password").fill(PASSWORD)
    check_page(owner, "first-account")
    owner.get_by_role("button", name="Continue").click()
    assert install.get(first_link.removeprefix(install.url))[0] == 404

    create_project(owner)
    links = [invite(owner, alias) for alias in ("anbu", "கவின்", "sol", "late")]
    check_page(owner, "people")
    upload(owner)
    annotators = [
        browser.join(links[0]),
        browser.join(links[1]),
        browser.join(links[2], viewport=PHONE, has_touch=True),
    ]
    for number, page in enumerate(annotators):
        label_everything(page, number)
    fourth = browser.join(links[3])
    fourth.get_by_role("link", name="Start labelling").click()
    check_page(fourth, "consent")
    fourth.get_by_role("button", name="I understand").click()
    expect(fourth.get_by_text("Nothing is waiting for you")).to_be_visible()

    expected = reference_alphas()
    assert alphas(owner) == expected
    adjudicate(owner, annotators[0])
    assert alphas(owner) == expected

    go(owner, "Releases")
    owner.get_by_role("button", name="Freeze").click()
    with owner.expect_download() as download:
        owner.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        data, votes, decisions = (
            [json.loads(line) for line in archive.read(f"{name}.jsonl").splitlines()]
            for name in ("data", "votes", "decisions")
        )
    by_text = {row["text"]: row for row in data}
    assert len(data) == COMMENTS
    assert {row["fold"] for row in data} == {0, 1, 2, 3, 4}
    assert by_text["IDLE rivers!!"]["fold"] == by_text["idle rivers"]["fold"]
    assert set(Counter(pk for pk, _ in {(vote["id"], vote["annotator"]) for vote in votes}).values()) == {3}
    settled = by_text["[USER] disputed remark"]
    assert (settled["label_3"], settled["label_7"], settled["rule"]) == ("homophobic", HD, "decided")
    assert sorted(vote["labels"][0] for vote in votes if vote["id"] == settled["id"]) == [HD, HT, NONE]
    assert [decision["reason"] for decision in decisions] == ["It mocks, with no threat, see rule 2"]

    go(owner, "Baselines")
    owner.get_by_role("button", name="Train the baselines").click()
    expect(owner.get_by_role("button", name="Train again")).to_be_visible()
    scores = [float(score) for score in owner.locator("tbody strong").all_inner_texts()]
    assert len(scores) == 6
    assert max(scores[::2]) < 0.25 < 0.8 < min(scores[1::2])
    go(owner, "Home")
    expect(owner.get_by_text("Release 1 is ready to share")).to_be_visible()

    stored = b"".join(path.read_bytes() for path in [install.log, *install.home.rglob("*")] if path.is_file())
    assert [value for value in PRIVATE if value.encode().lower() in stored.lower()] == []
    assert "Traceback" not in install.log.read_text()
