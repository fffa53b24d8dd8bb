import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser import check_page
from tests.install import Install

PAGES = {
    "home": "", "comments": "comments/", "thread": "comments/7/", "sources": "sources/", "review": "review/",
    "privacy": "privacy/", "progress": "progress/", "agreement": "agreement/", "disputes": "disputes/",
    "releases": "releases/", "release": "releases/1/", "baselines": "baselines/", "guidelines": "guidelines/",
    "person": "people/1/", "rounds": "rounds/", "examples": "examples/", "settings": "settings/",
    "taxonomy": "taxonomy/", "edit-guidelines": "guidelines/edit/", "decisions": "decisions/",
    "consensus": "consensus/", "labels": "agreement/?tab=labels", "annotators": "agreement/?tab=annotators",
    "statement": "releases/statement/", "log": "log/",
    "suites": "baselines/suites/", "result": "baselines/result/?id=2", "terms": "baselines/terms/",
    "compare": "releases/compare/?old=1&new=1", "trends": "agreement/?tab=trends",
}  # fmt: skip


@pytest.mark.long
def test_one_person_tries_every_role(tmp_path, browser):
    with Install(tmp_path / "home", MANDRAM_TRAINERS="1") as install:
        page = browser.person()
        link = install.serve(command="demo")
        assert [path.name for path in install.home.iterdir()] == ["demo"]
        assert install.get("/demo/guessed/")[0] == 404
        page.goto(install.url)
        check_page(page, "sign-in")

        page.goto(link)
        for name, address in PAGES.items():
            assert page.goto(f"{install.url}/p/demo-study/{address}").status == 200
            expect(page.get_by_text("model-written comments and simulated votes")).to_be_visible()
            check_page(page, name)
        page.get_by_role("link", name="Labels", exact=True).click()
        page.get_by_role("link", name="Counter speech and Hope speech:").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Counter speech and Hope speech")
        check_page(page, "confusions")
        page.goto(f"{install.url}/p/demo-study/baselines/")
        expect(page.get_by_role("heading", level=2)).to_have_text(["English", "Tamil", "Tamil-English"])

        for name, button, outcome in (
            ("suspects", "Rank the labels", "Open a session on them"),
            ("curves", "Draw the curves", "Too little to tell"),
            ("steering", "Turn on", "Prevalence is how common"),
        ):
            page.goto(f"{install.url}/p/demo-study/{name}/")
            page.locator("[name=level]").select_option("3")
            page.get_by_role("button", name=button).click()
            expect(page.get_by_text(outcome).first).to_be_visible()
            check_page(page, name)
        page.get_by_role("link", name="Account").click()
        page.get_by_text("Two-factor sign-in").click()
        check_page(page, "account")

        page.goto(f"{install.url}/p/demo-study/releases/1/sharing/")
        page.get_by_label("Whom it is for").fill("A lab")
        page.get_by_role("button", name="Make the link").click()
        researcher = browser.person()
        researcher.goto(page.get_by_label("Download link").input_value())
        researcher.get_by_role("textbox", name="Your name").fill("Ada Quill")
        researcher.get_by_label("E-mail address").fill("ada@example.org")
        researcher.get_by_label("I accept").check()
        check_page(researcher, "shared")
        with researcher.expect_download() as download:
            researcher.get_by_role("button", name="Accept and download").click()
        assert "croissant.json" in zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())).namelist()
        page.goto(page.url)
        expect(page.get_by_text("ada@example.org")).to_be_visible()
        check_page(page, "sharing")

        page.get_by_role("button", name="Annotator").click()
        check_page(page, "annotator-home")
        page.get_by_role("link", name="Start labelling").click()
        page.get_by_role("button", name="I understand").click()
        page.get_by_role("button", name="I have read this").click()
        for answer in ("6", "1"):
            expect(page.get_by_text("Which label fits?")).to_be_visible()
            check_page(page, "practice")
            page.keyboard.press(answer)
            page.keyboard.press("Enter")
            expect(page.get_by_text("The answer is")).to_be_visible()
            check_page(page, "practice-answer")
            page.keyboard.press("Enter")
            expect(page.get_by_text("The answer is")).to_be_hidden()
        page.get_by_role("link", name="Start labelling").click()
        for done in range(1, 15):
            expect(page.locator("#comment")).to_be_visible()
            page.keyboard.press("7")
            expect(page.locator("#today")).to_have_text(str(done))
        check_page(page, "label")
        page.keyboard.press("d")
        check_page(page, "definitions")
        page.keyboard.press("d")
        page.get_by_role("button", name="Stop").click()
        for name in ("My votes", "Preferences"):
            page.get_by_role("link", name=name).click()
            check_page(page, name.lower().replace(" ", "-"))

        page.get_by_role("button", name="Adjudicator").click()
        page.get_by_role("link", name="Join session").click()
        page.get_by_role("button", name="I understand").click()
        check_page(page, "session")
        page.keyboard.press("6")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Dispute 2 of")).to_be_visible()
