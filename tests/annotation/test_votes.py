import pytest
from django.test import Client

from annotation.models import Task, Vote
from annotation.queueing import hold_comment
from corpus.accounts import issue_token, known_user
from tests.study import HD, HOPE, NONE, scrape


@pytest.fixture
def person(study):
    study.add("one", "two", "three", "four")
    return study.person("anbu")


def stored():
    return list(Vote.objects.order_by("pk").values_list("choice", "standing"))


def test_a_vote_sent_twice_is_stored_once(person):
    item = person.next()[0]
    first, second = (person.vote(item, HD, request_id="same").json() for _ in range(2))
    assert first == second
    assert [each["text"] for each in second["items"]] == ["two", "three", "four"]
    assert stored() == [(HD, "counted")]


def test_a_correction_supersedes_and_a_stale_retry_does_not_undo_it(person):
    item = person.next()[0]
    person.vote(item, HD, request_id="first")
    person.vote(item, HOPE)
    assert person.vote(item, HD, request_id="first").json()["today"] == 1
    assert stored() == [(HD, "superseded"), (HOPE, "counted")]
    assert Task.objects.get(comment=item["id"]).pattern == HOPE


def test_a_request_id_used_again_for_another_comment_loses_no_vote(person):
    for item in person.next()[:2]:
        person.vote(item, HD, request_id="1")
    assert stored() == [(HD, "counted")] * 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"labels": []}, "Choose a label."),
        ({"labels": ["homophobic"]}, "Choose one of the labels under Homophobic."),
        ({"labels": ["nonsense"]}, "That label is not in this project's taxonomy."),
        ({"labels": [HD, NONE]}, "These labels cannot be chosen together: Homophobic derogation + None of the above."),
        ({"labels": HD}, "`labels` must be a list of label keys."),
        ({"labels": [HD], "item": 1e30}, "`item` must be a whole number."),
        ({"labels": [HD], "request_id": "\0"}, "`request_id` must be at most 100 printable characters."),
    ],
)
def test_a_bad_vote_is_refused(person, body, message):
    answer = person.api("votes", **{"item": person.next()[0]["id"], **body})
    assert (answer.status_code, answer.json(), stored()) == (400, {"detail": message}, [])


def test_only_a_comment_that_was_given_can_be_voted_on(study, person):
    person.next()
    assert person.vote({"id": study.comment("four").pk}, HD).status_code == 409
    assert stored() == []


def test_nothing_is_shown_before_consent(study):
    study.add("upsetting")
    person = study.person("new", consent=False)
    assert person.api("next").status_code == 403
    assert "Before you start" in person.get("label/").text
    person.api("consent")
    assert person.next()[0]["text"] == "upsetting"


def test_tokens(study, person):
    def ask(token):
        return Client().post("/api/v1/projects/study/next/", headers={"Authorization": f"Token {token}"})

    assert len(ask(issue_token(known_user("anbu"), "a test")).json()["items"]) == 3
    assert ask("wrong").status_code == 401


def test_a_comment_comes_with_its_parent_and_neighbours_and_no_platform_id(study):
    replies = [(f"Ugroot.{number}", "Quill" if number % 2 else "Marrow", f"reply {number}") for number in range(1, 9)]
    study.load(scrape(("Ugroot", "Quill", "the parent"), *replies))
    hold_comment(study.comment("reply 4"), "a test")
    person = study.person("reader")
    items = person.next()
    while items[0]["text"] != "reply 5":
        items = person.vote(items[0], NONE).json()["items"]
    assert [(each["side"], each["speaker"], each["text"], each["parent"]) for each in items[0]["context"]] == [
        ("before", "A", "the parent", True),
        ("before", "A", "reply 3", False),
        ("after", "B", "reply 6", False),
        ("after", "A", "reply 7", False),
    ]
    assert "Ugroot" not in str(items)


def test_a_comment_with_no_thread_has_its_neighbours_in_the_file(study, person):
    study.add("from another file", name="other.csv")
    items = person.vote(person.next()[0], NONE).json()["items"]
    assert [[(each["text"], each["nearby"]) for each in item["context"]] for item in items[::2]] == [
        [("one", True), ("three", True)],
        [("three", True)],
    ]
