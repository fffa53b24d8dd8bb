import random
from collections import Counter

import pytest

from adjudication.consensus import Rules
from adjudication.dawid_skene import likeliest_labels
from annotation.taxonomy import from_names, presets
from tests.annotation.test_routing import check_slots, voters
from tests.study import HD, HOPE, HT, NONE, rows_of, table

TREE = presets()["homotransphobia"]


@pytest.mark.parametrize(
    ("rules", "votes", "imported", "outcome"),
    [
        ({"agreeing": 2}, [HD, HD, NONE], False, (HD, "agreed")),
        ({"agreeing": 2}, [HD, HT, NONE], False, ("homophobic", "partial")),
        ({"agreeing": 2}, [HD, HD, NONE, NONE], False, ("", "unresolved")),
        ({"agreeing": 3}, [HD, HD, NONE], False, ("", "unresolved")),
        ({"agreeing": 2}, [HD, HD, NONE], True, ("", "unresolved")),
        ({"imported": "majority"}, [HD, HD, NONE], True, (HD, "majority")),
        ({"imported": "majority"}, [HD, HD, NONE], False, ("", "unresolved")),
        ({"imported": "majority"}, [HD], True, ("", "unresolved")),
        ({"imported": "dawid-skene"}, [HD] * 3, True, (HD, "unanimous")),
    ],
)
def test_rules(rules, votes, imported, outcome):
    assert Rules(TREE, **rules).settle(votes, imported=imported) == outcome


def test_a_split_comment_goes_to_further_annotators_whose_votes_stay_out_of_alpha(study):
    study.owner.post("consensus/", agreeing=3, imported_rule="unanimous")
    fourth, fifth, sixth = (study.person(name) for name in ("fourth", "fifth", "sixth"))
    study.vote_as({"agreed": [HOPE] * 3, "nearly": [HD, HD, NONE], "hopeless": [HD, HOPE, NONE]})
    alphas = study.alphas()
    assert study.owner.get("disputes/").context["waiting"] == 0
    assert (study.progress()[0].votes, study.progress()[0].required) == (9, 11)
    assert [person.label_all(lambda text: HD) for person in [fourth]] == [["nearly", "hopeless"]]
    assert [person.label_all() for person in (fifth, sixth)] == [["hopeless"], []]
    check_slots()
    assert (voters(), study.alphas()) == ({"agreed": 3, "nearly": 4, "hopeless": 5}, alphas)
    assert [(row["label_7"], row["rule"]) for row in rows_of(study.freeze())] == [
        (HOPE, "unanimous"),
        (HD, "agreed"),
        (None, "partial"),
    ]
    assert study.owner.get("disputes/").context["waiting"] == 1


def test_with_nobody_to_ask_a_split_is_a_dispute_until_there_is(study):
    study.owner.post("consensus/", agreeing=3, imported_rule="unanimous")
    study.vote_as({"nearly": [HD, HD, NONE]})
    assert study.owner.get("disputes/").context["waiting"] == 1
    fourth = study.person("fourth")
    study.owner.post("consensus/", agreeing=3, imported_rule="unanimous")
    assert fourth.label_all() == ["nearly"]


def crowd():
    """Two careful people, and three who mostly say no whatever the truth."""
    chance = random.Random(0)
    truth = [chance.choice(["yes", "no"]) for _ in range(300)]
    other = {"yes": "no", "no": "yes"}
    careful = [[label if chance.random() < 0.95 else other[label] for label in truth] for _ in range(2)]
    lazy = [[label if chance.random() < 0.2 else "no" for label in truth] for _ in range(3)]
    return truth, list(zip(*careful, *lazy, strict=True))


def test_dawid_skene_learns_whom_to_believe():
    truth, votes = crowd()
    found = likeliest_labels(
        [(item, person, vote) for item, row in enumerate(votes) for person, vote in enumerate(row)]
    )
    majority = [Counter(row).most_common(1)[0][0] for row in votes]
    assert (
        sum(map(str.__eq__, majority, truth, strict=True))
        < 235
        < 280
        < sum(found[item] == label for item, label in enumerate(truth))
    )


def test_a_release_says_which_rule_gave_each_imported_label(make_study):
    study, (truth, votes) = make_study(taxonomy=from_names(["yes", "no"])), crowd()
    study.load(table(["text", *(f"a{at}" for at in range(5))], *([f"row {at}", *row] for at, row in enumerate(votes))))
    alphas, right = study.alphas(), {}
    assert {row["rule"] for row in rows_of(study.freeze())} == {"unanimous"}
    for rule in ("majority", "dawid-skene"):
        study.owner.post("consensus/", agreeing=0, imported_rule=rule)
        rows = rows_of(study.freeze())
        assert ({row["rule"] for row in rows}, study.owner.get("disputes/").context["waiting"]) == (
            {"unanimous", rule},
            0,
        )
        right[rule] = sum(row["label_2"] == label for row, label in zip(rows, truth, strict=True))
    assert (right["majority"] < 235, right["dawid-skene"] > 280, study.alphas()) == (True, True, alphas)


def test_going_back_to_unanimity_takes_back_the_extra_slots_and_open_agendas_are_left_alone(study):
    study.vote_as({"on the agenda": [HD, HD, NONE], "waiting": [HD, HD, HT]})
    fourth = study.person("fourth")
    study.session(size=1)
    study.owner.post("consensus/", agreeing=3, imported_rule="unanimous")
    assert [item["text"] for item in fourth.next()] == ["waiting"]
    study.owner.post("consensus/", agreeing=0, imported_rule="unanimous")
    check_slots()
    assert (fourth.next(), study.owner.get("disputes/").context["waiting"]) == ([], 2)
