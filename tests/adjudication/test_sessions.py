import pytest
from django.utils import timezone

from adjudication import sessions
from adjudication.consensus import Rules
from adjudication.disputes import count_disputes
from adjudication.models import Decision, Remark
from annotation.examples import add_example
from annotation.models import Vote
from annotation.progress import tally_tasks
from annotation.queueing import hold_comment
from annotation.rounds import raise_annotators
from annotation.taxonomy import presets
from mandram import curation
from releases.statement import QUESTIONS, save_statement
from tests.study import COUNTER, HD, HOPE, HT, NONE, TD, files_of, rows_of

VOTES = {"agreed": [HOPE] * 3, "how severe": [HD, HD, NONE], "what is it": [HD, TD, NONE], "plain": [NONE] * 3}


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
    assert Rules(presets()["homotransphobia"]).settle(votes, **options) == outcome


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
        person.post("sessions/1/contribute/", position=0, poll=1, labels=HT)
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
    room.people[0].post("sessions/1/contribute/", position=0, poll=1, labels=COUNTER)
    for watcher in (study.owner, room.people[1]):
        page = watcher.get("sessions/1/")
        assert ("1 cast so far" in page.text) == (watcher is study.owner)
        assert "<strong>1</strong> Counter speech" not in page.text and " checked" not in page.text
    room.command("reveal")
    assert "<strong>1</strong> Counter speech" in room.people[1].get("sessions/1/").text
    assert room.people[1].post("sessions/1/contribute/", position=0, poll=1, labels=HD).status_code == 409
    room.command("again")
    assert "0 cast so far" in study.owner.get("sessions/1/").text


def test_a_poll_gets_204_until_something_changes(room):
    seen = room.people[0].get("sessions/1/").context["seen"]
    room.people[1].post("sessions/1/contribute/", position=0, poll=1, labels=HD)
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
    study.owner.get("sessions/1/")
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
    assert "No such dispute is waiting" in study.owner.post("disputes/", size=5).text
    room.command("close")
    assert [item.task.comment.text for item in study.session().agenda.all()] == ["how severe"]
    assert room.people[0].get("sessions/1/").status_code == 404


def test_a_comment_that_is_held_leaves_the_screen(study, room):
    hold_comment(study.comment("how severe"), "a test")
    page = room.people[0].get("sessions/1/").text
    assert "withdrawn" in page and "how severe" not in page
    assert room.command("decide", labels=HD).status_code == 409


def agenda(study, **form):
    address = study.owner.post("disputes/", size=30, **form).url
    session = study.project.sessions.get(number=address.split("/")[-2])
    sessions.close(session, 0)
    return [item.task.comment.text for item in session.agenda.order_by("position")]


def test_an_agenda_by_severity_pair_or_doubt_keeps_like_disputes_together(study):
    votes = {"a": [HD, HD, HT], "b": [HD, NONE, NONE], "c": [HD, HT, HT], "d": [HOPE, TD, TD], "e": [HD, HD, NONE]}
    people = study.vote_as(votes | {"f": [NONE] * 3})
    people[0].api("votes", item=study.comment("f").pk, labels=[NONE], unsure=True)
    assert agenda(study) == ["e", "b", "d", "a", "c"]
    assert agenda(study, severe="on") == ["e", "b", "d"]
    assert agenda(study, labels=f"{HD}|{HT}") == ["a", "c"]
    assert agenda(study, unsure="on") == ["f"]


def test_first_votes_have_names_only_if_the_facilitator_asks(study, room):
    assert "study-2: None of the above" not in room.people[0].get("sessions/1/").text
    room.command("close")
    study.owner.post("disputes/", size=1, show_names="on")
    assert "study-2: None of the above" in room.people[0].get("sessions/2/").text


def test_a_comment_that_needs_more_votes_is_not_shown(study, room):
    raise_annotators(study.project, 4)
    assert "how severe" not in room.people[0].get("sessions/1/").text


def test_reopening_marking_and_precedents(study, room):
    room.command("decide", labels=HD, reason="It mocks.", mark="precedent")
    assert "precedent" in room.command("no-agreement", mark="precedent").text
    room.command("no-agreement", mark="gap")
    room.command("close")
    precedent, gap = Decision.objects.order_by("pk")
    assert [row[0] for row in study.owner.get("decisions/", mark="gap").context["rows"]] == [gap]
    study.owner.post("decisions/", decision=gap.pk, reopen="")
    assert (room.waiting(), "Reopened by study-owner" in study.owner.get("decisions/").text) == (1, True)
    assert study.owner.post("decisions/", decision=gap.pk, reopen="").status_code == 409

    study.owner.post("decisions/", decision=precedent.pk, example="")
    newcomer = study.person("newcomer")
    for language in ("en", "ta"):
        assert (
            ">how severe</q>" in newcomer.client.get("/p/study/guidelines/", headers={"Accept-Language": language}).text
        )
    study.add("How severe?")
    newcomer.label_all()
    assert newcomer.member.votes.get().blind is False


@pytest.mark.parametrize("why", ["held", "excluded"])
def test_an_example_leaves_the_guidelines_while_its_comment_is_withdrawn(study, room, why):
    room.command("decide", labels=HD, mark="precedent")
    room.command("close")
    study.owner.post("decisions/", decision=Decision.objects.get().pk, example="")
    reader, comment, release = study.person("reader"), study.comment("how severe"), study.freeze()

    def quoted():
        shown = [reader.get("guidelines/").text]
        reader.post("guidelines/", version=2)
        shown += [reader.get("label/").text, files_of(release)["guidelines.md"]]
        return ["how severe" in each for each in shown]

    hold_comment(comment, "a name") if why == "held" else curation.exclude_source(comment.source, "a minor's channel")
    assert quoted() == [False] * 3
    comment.refresh_from_db()
    curation.clear_comment(comment) if why == "held" else curation.restore_source(comment.source)
    assert quoted() == [True] * 3


@pytest.mark.parametrize("why", ["held", "excluded"])
def test_a_pasted_quotation_of_a_withdrawn_comment_is_hidden_wherever_it_was_written(study, room, why):
    quoted = "I came out to my mother last night"
    study.add(quoted, "Good", name="video.csv")
    note, reader, comment = f"Such as: {quoted}", study.person("reader"), study.comment(quoted)
    for version, text in enumerate((f"> {quoted}", f"> {quoted}\n\n**Good**"), 1):
        reader.post("guidelines/", version=version)
        study.owner.post("guidelines/edit/", version=version, text=text, change=note, publish="")
    save_statement(study.project, {next(iter(QUESTIONS)): note})
    add_example(study.project, "practice", [HD], note, text=note)
    reader.post("practice/", example=study.project.examples.get().pk, labels=HD)
    session = study.project.sessions.get()
    study.owner.get("sessions/1/")
    sessions.add_remark(session, study.owner.member, 0, note)
    sessions.decide(session, session.version, study.owner.member, [HD], note)
    sessions.move(session, session.version, -1)
    release = study.freeze()

    def quoting():
        shown = files_of(release) | {"practice": reader.get("practice/", answered=study.project.examples.get().pk).text}
        shown |= {page: reader.get(page).text for page in ("guidelines/", "sessions/1/")}
        shown |= {page: study.owner.get(page).text for page in ("decisions/", "sessions/1/minutes.md")}
        return {name for name, text in shown.items() if quoted in text}

    assert len(quoting()) >= 8
    hold_comment(comment, "a name") if why == "held" else curation.exclude_source(comment.source, note)
    assert quoting() == set()
    release = study.freeze()
    assert quoting() == set()
    assert "**Good**" in files_of(release)["guidelines.md"]


def test_earlier_decisions_on_similar_comments_are_shown(study):
    texts = ["these people ruin our culture", "the weather is odd", "those people will ruin our culture one day"]
    study.vote_as(dict.fromkeys(texts, (HD, HD, NONE)))
    session = study.session()
    for version in range(2):
        sessions.decide(session, version, study.owner.member, [HD], f"reason {version}")
    assert [reason for *_, reason in study.owner.get("sessions/1/").context["similar"]] == ["reason 0"]


def test_voting_before_a_deadline(study):
    early, late, _ = study.vote_as(VOTES)
    study.owner.post("disputes/", size=5, hours=48)
    assert "what is it" in early.get("sessions/1/", position=1).context["comment"]["text"]
    assert early.post("sessions/1/contribute/", position=1, poll=1, labels=TD).status_code == 200
    assert late.get("sessions/1/", position=1).context["ballots"] is None
    study.project.sessions.update(deadline=timezone.now())
    assert late.get("sessions/1/", position=1).context["position"] == 0
    assert late.post("sessions/1/contribute/", position=0, poll=1, labels=TD).status_code == 409
    session = study.project.sessions.get()
    sessions.move(session, 0, 1)
    sessions.reveal(session, 1)
    assert late.get("sessions/1/").context["ballots"] == [("Transphobic derogation", 1)]
    sessions.vote_again(session, 2)
    assert late.post("sessions/1/contribute/", position=1, poll=2, labels=TD).status_code == 200


def test_minutes_have_what_was_revealed_and_lose_what_is_erased(study, room):
    for person in room.people[:2]:
        person.get("sessions/1/")
        person.post("sessions/1/contribute/", position=0, poll=1, labels=HD)
    room.people[0].post("sessions/1/contribute/", position=0, remark="<b>marmalade</b> 9840054321")
    room.command("reveal")
    room.command("again")
    room.people[0].post("sessions/1/contribute/", position=0, poll=2, labels=HOPE)
    room.command("decide", labels=HD, reason="Clear", mark="precedent")
    room.command("next")
    minutes = study.owner.get("sessions/1/minutes.md").text.split("\n\n")
    assert minutes[2:4] == ["Taking part: study-0, study-1.", "2 of 2 disputes were opened."]
    assert minutes[5:10] == [
        "> how severe",
        "First votes: Homophobic derogation, 2; None of the above, 1.",
        "Re-vote 1: Homophobic derogation, 2.",
        r"study-0 wrote: \<b\>marmalade\</b\> \[PHONE\]",
        "**Homophobic derogation** (recorded by study-owner; precedent). Clear",
    ]
    assert minutes[-1] == "**Deferred.**\n"
    curation.erase(study.project, curation.plan_erasure(study.project, ids=[study.comment("how severe").pk]))
    assert "how severe" not in study.owner.get("sessions/1/minutes.md").text
    assert list(Remark.objects.values_list("text", flat=True)) == [""]


def test_the_router_avoids_those_who_have_seen_a_copy_unless_it_could_not_finish(study, room):
    seen, *others = room.people
    seen.get("sessions/1/")
    spare = study.person("spare")
    study.add("HOW SEVERE!", "something new")
    assert seen.label_all() == ["something new"]
    assert [len(person.label_all()) for person in others] == [2, 2]
    spare.post("preferences/", leave="")
    assert seen.label_all() == ["HOW SEVERE!"]
