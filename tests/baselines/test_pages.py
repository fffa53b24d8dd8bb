import re
import shutil

import pytest
from django.conf import settings

from annotation.models import Exposure
from annotation.taxonomy import Taxonomy
from baselines.charts import CLOUD_WIDTH, word_cloud
from baselines.datasets import level_of, read_sample
from baselines.models import Result
from baselines.runs import start_suite
from baselines.terms import telling_terms
from corpus.jobs import finish_job
from corpus.tables import Chance, Table
from mandram import curation
from tests.baselines.made_up import load, suite_of, write_vectors
from tests.baselines.test_runs import QUICK
from tests.study import files_of, scrape, table

MARKUP = "=<b>A & B</b>"
TAXONOMY = Taxonomy({"labels": [{"key": "a", "name": MARKUP}, {"key": "b"}]})


@pytest.fixture
def study(make_study):
    """One reply has the other class's word, so a model gets it wrong."""
    study = make_study(taxonomy=TAXONOMY)
    load(study, a="mango", b="river")
    study.load(scrape(("p", "Ann", "the parent mango"), ("p.r", "Ben", "river river <i>odd</i> one")), name="c.json")
    for person in study.annotators():
        person.label_all(lambda text: "a")
    study.release = study.freeze()
    yield study
    for folder in ("suites", "vectors"):
        shutil.rmtree(settings.HOME / folder, ignore_errors=True)


@pytest.fixture
def result(study, tmp_path):
    return finish_job(start_suite(study.release, suite_of(tmp_path, QUICK))).results.get(model="nb+ngrams")


def test_a_mistake_is_shown_in_its_thread_with_its_votes_until_it_is_erased(study, result):
    page = study.owner.get("baselines/result/", id=result.pk, missed="a", invented="b")
    [mistake] = page.context["mistakes"]
    assert (mistake["truth"], mistake["predicted"], mistake["votes"]) == (MARKUP, "b", [(MARKUP, 3)])
    assert ("the parent mango" in page.text, "&lt;i&gt;odd" in page.text, "<b>A" in page.text) == (True, True, False)
    assert Exposure.objects.filter(member=study.owner.member).count() == 1
    assert study.owner.get("baselines/result/", id=result.pk, missed="b").context["total"] == 0
    curation.erase(study.project, curation.plan_erasure(study.project, [study.comment("odd").pk]))
    assert study.owner.get("baselines/result/", id=result.pk).context["total"] == 0


def test_mistakes_come_in_pages_in_the_order_of_their_ids(study, result):
    ids = list(study.release.items.order_by("comment").values_list("comment", flat=True))[:7]
    for fold, own in zip(result.folds.all(), (ids[::2], ids[1::2]), strict=True):
        fold.answers = [[["a"], ["b"], 2, own[:2][::-1]], [["b"], ["a"], 2, own[2:]], [["a"], ["a"], 9, []]]
        fold.save()
    curation.erase(study.project, curation.plan_erasure(study.project, [ids.pop(2)]))
    address, pages = f"/api/v1/projects/study/releases/1/baselines/{result.job_id}/cells/{result.pk}/mistakes/", []
    address += "?limit=4"
    while address:
        pages.append((found := study.owner.client.get(address).json())["results"])
        address = found["next"]
    assert [[int(row["id"]) for row in page] for page in pages] == [ids[:4], ids[4:]]
    assert [row["predicted"] for row in pages[0]] == [["b"], ["b"], ["b"], ["a"]]


def test_terms_follow_a_mask_at_once(study):
    def terms(**query):
        return study.owner.get("baselines/terms/", **query)

    assert [each["chart"]["bars"][0]["term"].text for each in terms().context["classes"]] == ["mango", "river"]
    assert ">mango" in terms(download="cloud", **{"class": "a"}).text
    curation.mask_name(study.project, "mango")
    assert "mango" not in terms().text
    assert terms(download="../base", **{"class": "a"}).status_code == terms(level="9").status_code == 404


def test_terms_are_words_and_emoji_that_set_a_class_apart():
    comments = [("the திருவிழா 🌈, [USER] once", ("a",)), ("the திருவிழா 🌈, [USER]", ("a",)), ("the திருவிழா", ("a",))]
    found = telling_terms(comments + [("the end", ("b",))] * 3, "abc", 10)
    assert {key: [term.text for term in terms] for key, terms in found.items()} == {
        "a": ["திருவிழா", "🌈"],
        "b": ["end"],
    }
    [line] = word_cloud([found["a"][0]._replace(text="w" * 30)])["lines"]
    assert line["words"][0][1] * 30 * 0.6 < CLOUD_WIDTH


def test_tables_download_and_join_the_release_with_figures_only(study, result):
    assert "'=<b>A & B</b>," in study.owner.get("baselines/", download="classes.csv").text
    assert r"A \& B" in study.owner.get("baselines/", download="confusions.tex").text
    assert study.owner.get("baselines/", download="classes.exe").status_code == 404
    for _ in range(2):
        study.owner.post("baselines/", action="attach")
    files = {name: text for name, text in files_of(study.release).items() if name.startswith("baselines/mine/")}
    assert len(files) == 19
    assert "| Naive Bayes on TF-IDF of words | 0.944 |" in files["baselines/mine/scores.md"]
    assert not re.search("mango|river", "".join(files.values()))
    study.owner.post("baselines/", action="detach")
    assert not study.release.attachments.exists()


def test_the_page_follows_a_run_and_can_cancel_and_resume_it(study):
    def poll(shown):
        return study.owner.client.get("/p/study/baselines/", {"shown": shown}, headers={"HX-Request": "true"})

    study.owner.post("baselines/")
    assert ("0 of 2 results" in poll(0).text, "<table" in poll(0).text, "<table" in poll(1).text) == (True, False, True)
    assert study.owner.post("baselines/", action="attach").status_code == 400
    study.owner.post("baselines/", action="cancel")
    assert poll(0).headers["HX-Refresh"] == "true"
    assert "It was cancelled. 2 of 2 results are missing." in study.owner.get("baselines/").text
    study.owner.post("baselines/", action="resume")
    assert study.project.jobs.filter(kind="baseline").get().state == "queued"


def test_the_browser_chooses_from_lists_and_never_gives_a_path(study, tmp_path):
    suite_of(settings.HOME / "suites", QUICK.replace('"ngrams"', '"vectors"').replace('= "nb"', '= "knn"'))
    (settings.HOME / "suites" / "broken.toml").write_text("nonsense")
    (settings.HOME / "vectors").mkdir()
    vectors = write_vectors(settings.HOME / "vectors" / "own.vec")
    suite_of(tmp_path, QUICK)
    page = study.owner.get("baselines/suites/")
    assert ("The suite broken.toml is not TOML" in page.text, len(page.context["cards"])) == (True, 7)
    for form in (
        {"suite": tmp_path / "mine.toml"},
        {"suite": "../suites/mine"},
        {"suite": "mine", "vectors": vectors},
        {"suite": "vel-2024", "encoder": "someone/else"},
    ):
        assert study.owner.post("baselines/suites/", **form).status_code == 400
    study.owner.post("baselines/suites/", suite="mine", vectors="own.vec", with_default="on")
    assert list(Result.objects.order_by("pk").values_list("model", flat=True)) == ["majority", "default", "knn+own.vec"]


def test_another_projects_runs_results_and_releases_are_not_found(make_study, study, result):
    other = make_study("other", TAXONOMY)
    load(other, a="lamp", b="stone")
    other.freeze()
    assert other.owner.get("baselines/result/", id=result.pk).status_code == 404
    assert other.owner.post(f"baselines/?run={result.job_id}", action="cancel").status_code == 404
    assert other.owner.post("baselines/suites/", suite="default", extra=study.release.pk).status_code == 404


def test_a_sample_has_rare_classes_whole_and_the_rest_from_all_through(make_study):
    study = make_study(taxonomy=TAXONOMY)
    study.load(table(["text", "label"], *([f"remark {number}", "ab"[number % 100 > 0]] for number in range(1000))))
    release = study.freeze()
    sample = read_sample(release, "all", level_of(release, "2"), 110)
    rare, common = ([int(text.split()[1]) for text, labels in sample if labels == (key,)] for key in "ab")
    assert rare == list(range(0, 1000, 100))
    assert all(8 <= sum(number // 100 == tenth for number in common) <= 12 for tenth in range(10))


def test_a_tiny_p_value_is_not_printed_as_zero():
    figures = Table("tests", "", "", ["Gap", "p"], [[0.0001, Chance(0.0001)]])
    assert b"| 0.000 | \\< 0.001 |" in figures.as_file("md") and b"0.0001,0.0001" in figures.as_file("csv")


@pytest.mark.sqlite_only
def test_the_table_says_when_no_model_beats_the_commonest_class(study, result):
    def warned(by_fold):
        Result.objects.filter(model="majority").update(
            scores=result.scores | {"macro_f1": 0.1, "by_fold": result.scores["by_fold"] | {"macro_f1": by_fold}}
        )
        return "always guessing" in study.owner.get("baselines/").text

    ours = result.scores["by_fold"]["macro_f1"]
    assert (warned([ours[0], ours[1] - 0.5]), warned([each - 0.5 for each in ours])) == (True, False)
