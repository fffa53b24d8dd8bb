import pytest

from adjudication.consensus import settle
from adjudication.disputes import count_disputes
from adjudication.models import Decision
from annotation.models import Vote
from annotation.progress import tally_tasks
from annotation.queueing import hold_comment
from annotation.taxonomy import presets
from tests.study import COUNTER, HD, HOPE, HT, NONE, TD, rows_of

VOTES = {"agreed": [HOPE] * 3, "how severe": [HD, HD, HT], "what is it": [HD, TD, NONE], "plain": [NONE] * 3}


@pytest.mark.parametrize(
    ("votes", "options", "outcome"),
    [
        ([HD] * 3, {}, (HD, "unanimous")),
        ([HD] * 2, {}, ("", "unresolved")),
        ([HD, HD, HT], {}, ("homophobic", "partial")),
        ([HOPE, COUNTER, NONE], {}, ("non-anti-lgbt", "partial")),
        ([HD, HD, NONE], {}, ("", "unresolved")),
        ([HD, HD, NONE], {"given": "transphobic"}, ("transphobic", "imported")),
        ([HD, HD, NONE], {"decided": HT}, (HT, "decided")),
    ],
)
def test_consensus_is_unanimity_on_each_level(votes, options, outcome):
    assert settle(presets()["homotransphobia"], votes, **options) == outcome


class Room:
    def __init__(self, study):
        self.study, self.people = study, study.vote_as(VOTES)
        self.session = study.session()

    def command(self, command, **form):
        self.session.refresh_from_db()
        return self.study.owner.post(
            "sessions/1/command/", **{"command": command, "version": self.session.version, **form}
        )

    def waiting(self):
        return count_disputes(self.study.project, tally_tasks(self.study.project)).total()


@pytest.fixture
def room(study):
    return Room(study)


def test_decisions_change_no_vote_and_no_alpha_and_reach_the_release(study, room):
    votes, alphas = list(Vote.objects.values()), study.alphas()
    for person in room.people:
        person.post("sessions/1/ballot/", position=0, poll=1, labels=HT)
    assert room.waiting() == 2
    room.command("decide", labels=HD, reason="ask 9840054321")
    room.command("no-agreement")
    assert room.waiting() == 0
    assert (list(Vote.objects.values()), study.alphas()) == (votes, alphas)
    release = study.freeze()
    assert [(row["outcome"], row["labels"], row["reason"]) for row in rows_of(release, "decisions.jsonl")] == [
        ("label", [HD], "ask [PHONE]"),
        ("no agreement", [], ""),
    ]
    assert [row["text"] for row in rows_of(release)] == ["agreed", "how severe", "plain"]
    assert [(row["text"], len(row["votes"])) for row in rows_of(release, "unresolved.jsonl")] == [("what is it", 3)]


def test_re_votes_are_secret_until_revealed(study, room):
    room.people[0].post("sessions/1/ballot/", position=0, poll=1, labels=COUNTER)
    for watcher in (study.owner, room.people[1]):
        page = watcher.get("sessions/1/")
        assert "1 cast so far" in page.text
        assert "<strong>1</strong> Counter speech" not in page.text and " checked" not in page.text
    room.command("reveal")
    assert "<strong>1</strong> Counter speech" in room.people[1].get("sessions/1/").text
    assert room.people[1].post("sessions/1/ballot/", position=0, poll=1, labels=HD).status_code == 409
    room.command("again")
    assert "0 cast so far" in study.owner.get("sessions/1/").text


def test_a_poll_gets_204_until_something_changes(room):
    room.people[0].get("sessions/1/")
    room.session.refresh_from_db()
    seen = f"{room.session.version}.{room.session.activity}"
    assert room.people[0].get("sessions/1/", seen=seen).status_code == 204
    room.command("next")
    assert "Dispute 2 of 2" in room.people[0].get("sessions/1/", seen=seen).text


def test_a_stale_command_decides_nothing(room):
    room.command("next")
    assert room.command("decide", labels=HD, version=0).status_code == 409
    assert not Decision.objects.exists()


def test_deciding_again_keeps_the_history(room):
    room.command("decide", labels=HT)
    room.command("back")
    room.command("decide", labels="homophobic")
    assert list(Decision.objects.order_by("pk").values_list("choice", "current")) == [(HT, False), ("homophobic", True)]


def test_a_revealed_vote_cannot_be_corrected(study, room):
    assert room.people[2].vote({"id": study.comment("how severe").pk}, HD).status_code == 409
    assert room.people[2].vote({"id": study.comment("what is it").pk}, HD).status_code == 200


def test_a_vote_on_a_copy_of_what_was_seen_counts_for_the_label_but_not_for_alpha(study, room):
    room.people[0].get("sessions/1/")
    study.add("HOW SEVERE!")
    for person in room.people:
        person.label_all(lambda text: HD)
    task = study.comment("SEVERE!").tasks.get()
    assert (task.finished, task.pattern.count(HD), task.blind_pattern.count(HD)) == (True, 3, 2)


def test_a_deferred_dispute_waits_for_the_next_session(study, room):
    room.command("next")
    room.command("decide", labels=TD)
    assert "No dispute is waiting" in study.owner.post("disputes/", size=5).text
    room.command("close")
    assert [item.task.comment.text for item in study.session().agenda.all()] == ["how severe"]
    assert room.people[0].get("sessions/1/").status_code == 404


def test_a_comment_that_is_held_leaves_the_screen(study, room):
    hold_comment(study.comment("how severe"), "a test")
    page = room.people[0].get("sessions/1/").text
    assert "withdrawn" in page and "how severe" not in page
    assert room.command("decide", labels=HD).status_code == 409
