import pytest
from playwright.sync_api import expect

from tests.browser import PASSWORD


@pytest.fixture
def labelling(install, browser, tmp_path):
    def open_page(taxonomy="homotransphobia"):
        (tmp_path / "comments.txt").write_text("\n".join(f"secret words {number}" for number in range(6)))
        install.json("create", "study", "--taxonomy", taxonomy)
        install.json("import", "study", "comments.txt")
        install.serve("--no-worker", "--processes", 1)
        page = browser.join(install.json("invite", "study", "anbu", "--role", "annotator")["url"])
        page.get_by_role("link", name="Start labelling").click()
        page.get_by_role("button", name="I understand").click()
        showing(page, 0)
        return page

    return open_page


def showing(page, number):
    expect(page.locator("#comment")).to_have_text(f"secret words {number}")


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


def test_several_labels_are_toggled_and_then_confirmed(labelling):
    page = labelling("homo-mex")
    for key in "1243" + "4":
        page.keyboard.press(key)
    showing(page, 0)
    with page.expect_request("**/votes/") as sent:
        page.keyboard.press("Enter")
    assert len(sent.value.post_data_json["labels"]) == 3
    expect(page.locator("#today")).to_have_text("1")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
