import pytest
from playwright.sync_api import expect

from tests.browser import PASSWORD, PHONE, check_page
from tests.study import scrape

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def labelling(install, browser, tmp_path):
    def open_page(taxonomy="homotransphobia", languages="", file=""):
        (tmp_path / "comments.txt").write_text(file or "\n".join(f"secret words {number}" for number in range(6)))
        install.json("create", "study", "--taxonomy", taxonomy, "--languages", languages)
        install.json("import", "study", "comments.txt", "--language", "en")
        install.serve("--no-worker", "--processes", 1)
        page = browser.join(install.json("invite", "study", "anbu", "--role", "annotator")["url"])
        page.get_by_role("link", name="Start labelling").click()
        page.get_by_role("button", name="I understand").click()
        showing(page, 0)
        return page

    return open_page


def showing(page, number):
    expect(page.locator("#comment .text")).to_have_text(f"secret words {number}")


def test_votes_outlive_a_lost_connection_a_reload_and_an_expired_login(labelling):
    page = labelling()
    page.route("**/votes/", lambda route: route.abort())
    page.keyboard.press("1")
    page.keyboard.press("2")
    showing(page, 2)
    expect(page.locator("#saving")).to_have_text("2 not saved yet")
    assert "secret" not in page.evaluate("JSON.stringify(localStorage)")

    page.context.clear_cookies()
    page.unroute("**/votes/")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Alias").fill("Anbu")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#today")).to_have_text("2")
    showing(page, 2)

    page.keyboard.press("s")
    showing(page, 3)
    page.keyboard.press("7")
    page.keyboard.press("z")
    showing(page, 3)
    expect(page.locator(".earlier")).to_contain_text("None of the above")
    # The key in the place of 6 on a French keyboard.
    page.dispatch_event("body", "keydown", {"key": "-", "code": "Digit6"})
    showing(page, 4)
    expect(page.locator("#saving")).to_have_text("All saved")
    expect(page.locator("#today")).to_have_text("3")

    # A vote that is refused once the connection returns stays on screen.
    page.route("**/votes/", lambda route: route.abort())
    page.keyboard.press("1")
    page.keyboard.press("2")
    expect(page.locator("#saving")).to_have_text("2 not saved yet")
    page.evaluate("for (const key in {...localStorage}) localStorage[key] = localStorage[key].replace('derog', 'x')")
    page.unroute("**/votes/")
    expect(page.locator("#saving")).to_have_text("All saved")
    expect(page.get_by_text("A vote was not saved. That label is not in")).to_be_visible()


def test_several_labels_are_toggled_and_then_confirmed(labelling):
    page = labelling("homo-mex")
    for key in "124" + "4":
        page.keyboard.press(key)
    page.locator("[data-key='3']").click()
    showing(page, 0)
    with page.expect_request("**/votes/") as sent:
        page.keyboard.press("Enter")
    assert len(sent.value.post_data_json["labels"]) == 3
    expect(page.locator("#today")).to_have_text("1")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)


def test_blur_hiding_doubt_and_reports(labelling, install):
    page = labelling(languages="en,ta")
    page.get_by_role("link", name="Preferences").click()
    page.get_by_label("Blur each comment").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Label", exact=True).click()
    expect(page.get_by_role("button", name="Show the comment")).to_be_visible()
    page.keyboard.press("1")
    check_page(page, "label-blurred")
    page.keyboard.press("Space")

    page.keyboard.press("h")
    page.keyboard.press("1")
    assert (page.title(), page.evaluate("document.elementFromPoint(300, 300).closest('dialog').id")) == ("…", "curtain")
    page.keyboard.press("h")
    page.keyboard.press("u")
    page.keyboard.type("1 sarcasm")
    page.keyboard.press("Enter")
    check_page(page, "label-unsure")
    page.keyboard.press("2")
    for key in "pp":
        page.keyboard.press(key)
    assert "secret words 1" not in page.locator("#thread").text_content()
    page.keyboard.press("l")
    check_page(page, "label-language")
    page.keyboard.press("0")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert install.query("SELECT choice, note FROM annotation_vote") == [("homophobic-threatening", "1 sarcasm")]
    changed = [(each["held"], each["language"]) for each in install.comments("study")]
    assert sorted(changed) == [*[(False, "en")] * 4, (False, "other"), (True, "en")]

    page.get_by_role("link", name="My votes").click()
    page.get_by_role("link", name="Change").click()
    page.get_by_role("button", name="Show the comment").click()
    expect(page.locator(".earlier")).to_have_accessible_name("Homophobic Threatening")
    with page.expect_response("**/votes/"):
        page.keyboard.press("7")
    counted = install.query("SELECT choice, note FROM annotation_vote WHERE standing = 'counted'")
    assert counted == [("none-of-the-above", "1 sarcasm")]


@pytest.mark.long
def test_more_of_the_thread_a_glossary_and_rests(labelling, install, browser):
    replies = [(f"t.{number}", "", f"secret words {number}") for number in range(1, 104)]
    page = labelling(file=scrape(("t", "", "secret words 0"), *replies))
    expect(page.locator("#after .entry")).to_have_count(2)
    page.keyboard.press("n")
    expect(page.locator("#after .entry")).to_have_count(7)

    owner = browser.join(install.json("invite", "study", "malar", "--role", "coordinator")["url"])
    owner.goto(f"{install.url}/p/study/guidelines/edit/")
    owner.get_by_label("Glossary").fill("9: a slur for trans women")
    owner.get_by_role("button", name="Publish").click()
    page.keyboard.press("7")
    page.get_by_role("link", name="What has changed").click()
    expect(page.locator("ins")).to_have_text("9: a slur for trans women")
    check_page(page, "guidelines-changed")
    page.clock.install()
    page.get_by_role("button", name="I have read this").click()

    for number in range(1, 100):
        showing(page, number)
        assert page.locator("#terms").inner_text().split() == ["9", "a", "slur", "for", "trans", "women"] * (
            number == 9
        )
        if number <= 11:
            page.clock.fast_forward("02:55")
        page.keyboard.press("7")
        if number == 11:
            expect(page.get_by_text("Time for a break")).to_be_visible()
            page.keyboard.press("Enter")
    expect(page.get_by_text("That makes a hundred")).to_be_visible()
    page.keyboard.press("7")
    page.keyboard.press("Enter")
    showing(page, 100)


@pytest.mark.long
def test_the_page_is_small_and_fits_a_phone_in_each_language(labelling, install):
    page = labelling()
    page.set_viewport_size(PHONE)
    for language, code in (("Español", "es"), ("தமிழ்", "ta")):
        page.goto(f"{install.url}/p/study/")
        page.get_by_role("button", name=language).click()
        check_page(page, f"annotator-home-{code}")
        page.locator(".next .primary").click()
        expect(page.locator("#comment .text")).to_be_visible()
        words = page.locator(".pad").inner_text() + page.locator("header").inner_text()
        assert [word for word in ("Undo", "Skip", "Derogation", "Hope", "today") if word in words] == []
        assert page.evaluate("document.querySelector('#undo').getBoundingClientRect().bottom <= innerHeight")
        sizes = "[...performance.getEntries()].reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)"
        assert page.evaluate(sizes) < 100_000
        check_page(page, f"label-{code}")
