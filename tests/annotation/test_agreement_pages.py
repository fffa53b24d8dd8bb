import csv
import io
from collections import Counter
from datetime import UTC, datetime
from xml.etree import ElementTree

import krippendorff
import numpy as np
import pytest
from django.utils import timezone
from sklearn.metrics import cohen_kappa_score

from annotation.taxonomy import from_names
from corpus.tables import Table
from tests.study import HD, HOPE, HT, NONE, table

VOTES = {
    "one": [HD, HD, HT], "two": [HD, HT, HT], "three": [HD] * 3, "four": [NONE] * 3,
    "five": [NONE, NONE, HOPE], "six": [HOPE] * 3, "seven": [NONE] * 3,
}  # fmt: skip
KEYS = [HD, HT, HOPE, NONE]
MATRIX = np.array([[KEYS.index(vote) for vote in votes] for votes in VOTES.values()]).T


def reference(matrix):
    return pytest.approx(krippendorff.alpha(matrix, level_of_measurement="nominal"))


def tables(study, tab, **query):
    return {each.name: each.rows for each in study.owner.get("agreement/", tab=tab, **query).context["tables"]}


@pytest.fixture
def voted(study):
    study.vote_as(VOTES)
    return study


def test_each_label_and_the_pair_that_costs_most(voted):
    rows = {name: (alpha, votes) for name, alpha, _, _, votes in tables(voted, "labels")["labels"]}
    assert rows["Hope speech"] == (reference((MATRIX == 2).astype(int)), 4)
    assert rows["Counter speech"] == (None, 0)
    pair = voted.owner.get("agreement/").context["pair"]
    assert (pair.first, pair.second, pair.share) == (HD, HT, pytest.approx(2 / 3))
    assert pair.merged == reference(np.maximum(MATRIX, 1))
    assert voted.owner.get("agreement/", tab="labels", level="5").context["pair"].first == HOPE


def test_a_cell_of_the_matrix_opens_its_comments(voted):
    assert tables(voted, "labels")["matrix"][0] == ["Homophobic derogation", 4, 2, 0, 0]
    for first, second, texts in ((HD, HT, ["one", "two"]), (HD, HD, ["one", "three"])):
        rows = voted.owner.get("agreement/comments/", first=first, second=second).context["rows"]
        assert [comment.text for comment, _ in rows] == texts


def test_joining_a_pair_is_not_suggested_where_it_would_lower_alpha(study):
    votes = [[HD, HD, NONE], [HOPE, HOPE, HD], [HOPE, HOPE, NONE], [HD, NONE, NONE], *[[HD] * 3, [NONE] * 3] * 20]
    study.load(table(["text", "a1", "a2", "a3"], *([f"comment {at}", *each] for at, each in enumerate(votes))))
    page = study.owner.get("agreement/", level="7")
    assert (page.context["pair"].first, page.context["pair"].second) == (HD, NONE)
    assert "if they were one label" not in page.text


def test_each_annotator_and_each_pair(voted):
    found = tables(voted, "annotators")
    rest = [*MATRIX[0], *MATRIX[1]]
    kappa = cohen_kappa_score([*MATRIX[2]] * 2, rest)
    assert found["annotators"][2] == ["study-2", 7, pytest.approx(9 / 14), pytest.approx(kappa), reference(MATRIX[:2])]
    assert found["pairs"][1] == ["study-0", "study-2", 7, 4 / 7, pytest.approx(cohen_kappa_score(MATRIX[0], MATRIX[2]))]


def test_over_time_by_round_and_by_guideline_version(study, monkeypatch):
    study.add(*VOTES)
    people = study.annotators()
    study.owner.post("guidelines/edit/", version=1, text="Changed", publish="")
    for number, (text, votes) in enumerate(VOTES.items()):
        monkeypatch.setattr(timezone, "now", lambda day=1 + (number > 3): datetime(2026, 3, day, 23, 59, tzinfo=UTC))
        for person, vote in zip(people, votes, strict=True):
            version = 2 if number > 3 or (text, person) == ("one", people[0]) else 1
            person.api("votes", item=person.next()[0]["id"], labels=[vote], guideline=version)
    found = {name: [(row[0], row[1], row[-1]) for row in rows] for name, rows in tables(study, "trends").items()}
    assert found["time"][0] == ("2026-03-01", reference(MATRIX[:, :4]), 4)
    assert found["rounds"] == [("Main round", reference(MATRIX), 7)]
    assert found["versions"] == [
        ("Version 1", reference(MATRIX[:, 1:4]), 3),
        ("Version 2", reference(MATRIX[:, 4:]), 3),
    ]


def test_a_scale_of_words_follows_the_order_in_which_they_are_listed(make_study):
    study, scale = make_study(taxonomy=from_names(["low", "middle", "high"])), ["low", "middle", "high"]
    votes = [[0, 0, 1], [1, 2, 2], [2, 2, 2], [0, 1, 0]]
    study.load(table(["text", "a1", "a2", "a3"], *([f"row {row}", *(scale[at] for at in row)] for row in votes)))
    for metric in ("ordinal", "interval"):
        assert study.alphas(metric=metric)["3"] == pytest.approx(
            krippendorff.alpha(np.array(votes).T, level_of_measurement=metric)
        )


def test_every_table_and_chart_downloads(voted):
    def download(tab, name):
        return voted.owner.get("agreement/", tab=tab, download=name)

    rows = list(csv.DictReader(io.StringIO(download("overall", "alpha.csv").content.decode("utf-8-sig"))))
    assert float(rows[2]["Alpha"]) == reference(MATRIX)
    for tab in ("overall", "labels", "annotators", "trends"):
        statuses = Counter(
            download(tab, f"{name}.{kind}").status_code for name in tables(voted, tab) for kind in ("csv", "md", "tex")
        )
        assert set(statuses) == {200}
    for tab in ("labels", "trends"):
        assert ElementTree.fromstring(download(tab, "chart.svg").content).tag.endswith("svg")
    assert download("overall", "chart.svg").status_code == download("labels", "secret.csv").status_code == 404


@pytest.mark.parametrize("tab", ["overall", "labels", "annotators", "trends"])
def test_an_empty_project_has_every_tab(study, tab):
    assert study.owner.get("agreement/", tab=tab, level="nonsense", metric="nonsense").status_code == 200


def test_a_tables_words_stay_words_in_every_format():
    figures = Table("t", "", "", ["Label", "Alpha"], [["=a|b_50% \\x", -0.25], ["none", None]])
    assert figures.as_file("csv").decode("utf-8-sig").splitlines() == ["Label,Alpha", "'=a|b_50% \\x,-0.25", "none,"]
    assert figures.as_file("md").decode().splitlines()[1:3] == ["|---|---:|", r"| =a\|b\_50% \\x | -0.250 |"]
    assert figures.as_file("tex").decode().splitlines()[4] == r"=a\textbar{}b\_50\% \textbackslash{}x & -0.250 \\"


@pytest.mark.parametrize(("languages", "shown"), [([], ["all"]), (["en"], ["en"]), (["en", "ta"], ["all", "en", "ta"])])
def test_a_lone_languages_figures_are_shown_once(make_study, languages, shown):
    study = make_study(languages=languages)
    study.vote_as({"this is what I think of the film": [HD, HD, NONE]})
    assert list(dict.fromkeys(row["language"] for row in study.owner.get("agreement/").context["results"])) == shown
