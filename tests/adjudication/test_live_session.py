"""Two facilitators and two annotators in four browsers, against the real server."""

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, check_page
from tests.study import HD, HOPE, HT, NONE, table

ROWS = [["first dispute", HD, HD, NONE], ["second dispute", HD, NONE, NONE], ["third dispute", HD, HT, HT]]


def enter(browser, install, alias, role, **options):
    page = browser.join(install.json("invite", "study", alias, "--role", role)["url"], **options)
    page.goto(f"{install.url}/p/study/label/")
    page.get_by_role("button", name="I understand").click()
    return page


def all_see(pages, text):
    for page in pages:
        expect(page.get_by_text(text).first).to_be_visible()


@pytest.mark.sqlite_only
@pytest.mark.long
def test_a_session_survives_late_joiners_reloads_two_facilitators_and_a_restart(install, browser, tmp_path):
    (tmp_path / "votes.csv").write_text(table(["text", "a1", "a2", "a3"], *ROWS, ["agreed", *[HOPE] * 3]))
    install.json("create", "study", "--taxonomy", "homotransphobia")
    install.json("import", "study", "votes.csv")
    before = install.json("agreement", "study")
    install.serve("--no-worker", "--processes", 1)
    chair, judge = enter(browser, install, "chair", "coordinator"), enter(browser, install, "judge", "adjudicator")
    anbu, late = (
        enter(browser, install, "anbu", "annotator"),
        enter(browser, install, "late", "annotator", viewport=PHONE),
    )
    everyone = [chair, judge, anbu, late]

    chair.goto(f"{install.url}/p/study/disputes/")
    chair.get_by_role("button", name="Start a session").click()
    for page in (judge, anbu):
        page.goto(chair.url)
    anbu.keyboard.press("1")
    all_see([anbu], "Saved. You can change it")
    judge.get_by_label("None of the above").check()
    judge.get_by_role("button", name="Cast this as my re-vote").click()
    all_see([chair], "2 cast so far")

    judge.get_by_label("Write a remark").fill("half a thought")
    anbu.get_by_label("Write a remark").fill("It reads as <i>mockery</i>")
    anbu.keyboard.press("Enter")
    late.goto(chair.url)
    all_see(everyone, "It reads as <i>mockery</i>")
    expect(anbu.get_by_label("Write a remark")).to_have_value("")
    expect(judge.get_by_label("Write a remark")).to_have_value("half a thought")
    expect(late.locator(".spread")).to_have_count(1)

    install.server.terminate()
    install.server.wait()
    all_see([late], "The server cannot be reached")
    install.serve("--no-worker", "--processes", 1)
    anbu.reload()
    expect(anbu.get_by_label("Homophobic derogation")).to_be_checked()
    chair.get_by_role("button", name="Reveal").click()
    for page in everyone:
        expect(page.locator(".spread").nth(1)).to_have_text("1 Homophobic derogation1 None of the above")
    expect(late.get_by_text("The server cannot be reached")).to_be_hidden()
    check_page(chair, "session-facilitator")
    check_page(late, "session-revealed")

    # The judge's screen falls behind, so their decision must not land on the next comment.
    judge.route("**/?seen=*", lambda route: route.fulfill(status=204))
    chair.keyboard.type("1It mocks\n")
    all_see([chair, anbu, late], "Dispute 2 of 3")
    judge.get_by_role("button", name="Decide").click()
    all_see([judge], "Another facilitator has just changed")
    judge.unroute("**/?seen=*")
    all_see([judge], "Dispute 2 of 3")
    all_see(everyone, "Earlier decisions on similar comments")

    # The chair is cut off in mid-sentence, and the rest of it must not be taken for commands.
    chair.keyboard.type("21half a")
    expect(chair.get_by_label("Homophobic derogation")).to_be_checked()
    judge.get_by_role("button", name="Defer").click()
    all_see([chair], "The session moved on before you had sent this: half a")
    chair.keyboard.type(" 2 - reason\n")
    all_see(everyone, "Dispute 3 of 3")

    late.context.set_offline(True)
    late.get_by_label("Hope speech").click()
    all_see([late], "That did not reach the server")
    expect(late.get_by_label("Hope speech")).not_to_be_checked()
    late.context.set_offline(False)
    chair.get_by_label("Homophobic", exact=True).check()
    chair.get_by_role("button", name="Decide").click()
    all_see([chair], "That was the last dispute")
    chair.get_by_role("button", name="Close the session").click()
    all_see(everyone, "This session is closed")
    with chair.expect_download() as download:
        chair.get_by_role("link", name="Download the minutes").click()
    minutes = download.value.path().read_text()
    assert "Taking part: anbu, chair, judge, late." in minutes
    assert [line for line in minutes.splitlines() if line.startswith("**")] == [
        "**Homophobic derogation** (recorded by chair). It mocks",
        "**Deferred.**",
        "**Homophobic** (recorded by chair).",
    ]
    assert install.json("agreement", "study") == before


@pytest.mark.sqlite_only
def test_a_click_counts_though_the_screen_changes_between_press_and_release(install, browser, tmp_path):
    (tmp_path / "votes.csv").write_text(table(["text", "a1", "a2", "a3"], *ROWS))
    install.json("create", "study", "--taxonomy", "homotransphobia")
    install.json("import", "study", "votes.csv")
    install.serve("--no-worker", "--processes", 1)
    chair, anbu = enter(browser, install, "chair", "coordinator"), enter(browser, install, "anbu", "annotator")
    chair.goto(f"{install.url}/p/study/disputes/")
    chair.get_by_role("button", name="Start a session").click()
    anbu.goto(chair.url)
    chair.get_by_label("Write a remark").fill("an interruption")
    anbu.get_by_label("Hope speech").hover()
    with anbu.expect_response(lambda response: "seen=" in response.url and response.status == 200) as change:
        anbu.mouse.down()
        chair.keyboard.press("Enter")
    change.value.finished()
    anbu.mouse.up()
    all_see([chair], "1 cast so far")
    all_see([anbu], "an interruption")
    assert install.query("SELECT choice FROM adjudication_ballot") == [(HOPE,)]
