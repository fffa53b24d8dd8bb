import pytest

from adjudication import sessions
from adjudication.models import Decision
from annotation.guidelines import current_guideline, publish
from annotation.queueing import hold_comment
from corpus.errors import Refused
from corpus.sql import fetch
from mandram import curation
from tests.study import HD, HOPE, NONE, files_of, rows_of, scrape, table

SECRET = "my zanzibar marmalade confession tonight"
THREAD = scrape(
    ("t", "Oriel Vantry", SECRET),
    ("t.1", "Quillon Marsh", "a kind reply"),
    ("u", "Oriel Vantry", "her second comment"),
    ("v", "Quillon Marsh", "his own comment"),
)


def erase(study, **request):
    plan = curation.plan_erasure(study.project, **request)
    curation.erase(study.project, plan)
    study.finish_jobs()
    return plan


def test_erasing_an_author_reaches_releases_notes_and_later_imports(study):
    study.load(THREAD)
    for person, vote in zip(study.annotators(), [HD, HOPE, HOPE], strict=True):
        person.label_all(lambda text, vote=vote: vote if text == SECRET else NONE)
    sessions.decide(study.session(), 0, study.owner.member, [HOPE], "the marmalade is kind")
    release = study.freeze()

    plan = erase(study, names=["oriel vantry"])
    assert (len(plan.comments), plan.releases, study.texts()) == (2, [1], ["a kind reply", "his own comment"])
    assert "marmalade" not in "".join(files_of(release).values()) + Decision.objects.get().reason
    assert len(rows_of(release)) == 2
    logged = "Comments erased: 2 (ids {}, {}). Authors blocked: 1".format(*plan.comments)
    assert study.project.events.get(action="erasure").detail == logged

    report = study.load(THREAD + scrape(("t.2", "Oriel Vantry", "she is back"), ("t.3", "", "thanks oriel vantry")))
    assert (report["imported"], report["files"][0]["skips"]) == (1, {"erased on request": 3})
    assert study.texts()[2:] == ["thanks [NAME]"]


def test_erasing_a_comment_takes_its_copies_but_not_other_peoples_short_words(study):
    rows = table(["id", "text"], ["a1", SECRET], ["a2", SECRET], ["a3", "super"], ["a4", "super"])
    study.load(rows)
    erase(study, origin_ids=["a1", "a3"])
    assert study.texts() == ["super"]
    assert study.person("reader").label_all() == ["super"]
    study.load(rows, table(["text"], [SECRET]))
    assert study.texts() == ["super"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [({}, "Name a comment"), ({"names": ["nobody"]}, "No comment is by"), ({"origin_ids": ["x"]}, "No comment came")],
)
def test_an_erasure_that_matches_nothing_says_so(study, request_, message):
    study.load(THREAD)
    with pytest.raises(Refused, match=message):
        erase(study, **request_)


def test_two_people_with_one_name_are_not_erased_together(study):
    study.load(THREAD + THREAD.splitlines()[0].replace('"t"', '"w"').replace("UC-", "UC-other-"))
    with pytest.raises(Refused, match="2 people have that name"):
        erase(study, names=["Oriel Vantry"])


@pytest.mark.sqlite_only
def test_nothing_private_is_left_in_the_bytes_of_the_home_folder(install, tmp_path):
    filler = [(f"f{number}", "", f"filler number {number} " * 9) for number in range(3000)]
    contact = ("w", "@sorrel_wick9", "ring 98400 54321 or sorrel9@example.com, at 221 Maple Avenue")
    (tmp_path / "scrape.json").write_text(scrape(*filler[:900]) + THREAD + scrape(contact, *filler[900:]))
    install.json("create", "study", "--labels", "a,b")
    install.serve("--processes", 1)
    install.json("import", "study", "scrape.json")
    assert install.json("erase", "study", "--comment", "t", "--dry-run")["erased"] == 1
    assert SECRET in [comment["text"] for comment in install.comments("study")]
    install.json("erase", "study", "--comment", "t")

    stored = b"".join(path.read_bytes() for path in [install.log, *install.home.rglob("*")] if path.is_file()).lower()
    private = [b"zanzibar", b"marmalade", b"oriel", b"vantry", b"quillon", b"sorrel", b"98400 54321", b"maple"]
    assert [value for value in private if value in stored] == []
    assert len(install.comments("study")) == 3004
    assert b"a kind reply" in stored


@pytest.mark.services_only
def test_postgresql_keeps_no_text_in_its_statistics(study):
    study.load(THREAD)
    sampled = {name for (name,) in fetch("SELECT attname FROM pg_stats WHERE tablename = 'corpus_comment'")}
    assert ("language" in sampled, sampled & {"text", "folded", "origin_id"}) == (True, set())


def test_a_held_comment_reaches_annotators_only_once_it_is_cleared(study):
    study.load(THREAD)
    person = study.person("reader")
    person.next()
    hold_comment(study.comment("zanzibar"), "possible name")
    assert "zanzibar" not in str(person.next())
    study.owner.post(
        "review/", id=study.comment("zanzibar").pk, action="mask-and-clear", span="zanzibar", mask="[ADDRESS]"
    )
    assert "my [ADDRESS] marmalade confession tonight" in person.label_all()


def test_a_name_is_masked_across_the_project_and_in_later_imports(study):
    study.add("ask Tamsin Orlow about it", "TAMSIN ORLOW!", "nobody here")
    assert "in 2 comments?" in study.owner.post("privacy/", name="tamsin orlow").text
    assert study.texts()[1] == "TAMSIN ORLOW!"
    study.owner.post("privacy/", name="tamsin orlow", confirm="")
    study.add("where is tamsin orlow now")
    assert study.texts() == ["ask [NAME] about it", "[NAME]!", "nobody here", "where is [NAME] now"]
    assert study.owner.get("comments/", q="tamsin").context["total"] == 0


def test_an_excluded_source_stays_out_until_it_is_brought_back(study):
    study.add("first story", "second story", name="coming-out.csv")
    study.add("elsewhere")
    source, person = study.comment("first").source, study.person("reader")
    person.next()
    study.owner.post("sources/", source=source.pk, reason="A coming-out video")
    study.add("third story", name="coming-out.csv")
    assert person.label_all() == ["elsewhere"]
    study.owner.post("sources/", source=source.pk, restore="")
    assert person.label_all() == ["first story", "second story", "third story"]


def test_languages_are_corrected_in_bulk(make_study):
    study = make_study(languages=["en", "ta-en"])
    study.add("semma one", "semma two", "plain", language="en")
    reader = study.person("reader", languages=["ta-en"])
    assert reader.next() == []
    study.owner.post("comments/?q=semma", action="ta-en", all="")
    study.owner.post("comments/", action="other", id=study.comment("two").pk)
    assert [comment["language"] for comment in study.comments()] == ["ta-en", "other", "en"]
    assert reader.label_all() == ["semma one"]


def test_a_short_comment_is_erased_where_it_is_quoted_but_its_words_are_not(study):
    study.add("so gay", "other")
    publish(study.project, 1, "", text="Say “so gay” is a slur.\n- so gay\nWords like so gay hurt.")
    curation.erase(study.project, curation.plan_erasure(study.project, [study.comment("gay").pk]))
    assert current_guideline(study.project).text == "Say “[ERASED]” is a slur.\n- [ERASED]\nWords like so gay hurt."
