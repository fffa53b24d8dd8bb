import json
import os
import random

import pytest
from django.conf import settings

from annotation.models import Task, Vote
from annotation.taxonomy import from_names
from corpus.errors import Refused
from corpus.importing.storing import Store
from corpus.models import Source
from mandram.importing import tidy_imports
from tests.study import HD, HOPE, NONE, scrape, table


def counts(report):
    assert report["read"] == sum(report[count] for count in ("imported", "repeated", "skipped", "rejected"))
    return report["imported"], report["repeated"], report["skipped"], report["rejected"]


def parents(study):
    texts = {comment["id"]: comment["text"] for comment in study.comments()}
    return {comment["text"]: texts.get(comment["parent_id"]) for comment in study.comments()}


def test_every_row_is_accounted_for_and_the_upload_is_gone(study):
    report = study.load(scrape(("a", "", "kept"), ("b", "", " "), ("a", "", "kept")) + "{broken\n")
    assert counts(report) == (1, 1, 1, 1)
    assert report["files"][0]["rejections"][0][0] == 4
    assert list(settings.STAGING.iterdir()) == []


def test_a_later_import_extends_threads_and_masks_across_both(study):
    study.load(scrape(("t.1", "Quillon Marsh", "I think oriel vantry is right"), ("t.2", "", "a sibling")))
    again = study.load(
        scrape(("t", "Oriel Vantry", "the start"), ("t.2", "", "a sibling"), ("t.3", "", "no, quillon marsh"))
    )
    assert counts(again) == (2, 1, 0, 0)
    assert parents(study) == {
        "I think [NAME] is right": "the start",
        "a sibling": "the start",
        "the start": None,
        "no, [NAME]": "the start",
    }
    assert [each.text for each in study.project.comments.order_by("thread", "position")][:2] == [
        "the start",
        "I think [NAME] is right",
    ]


def test_a_name_is_masked_however_far_down_the_file_its_owner_writes(study):
    filler = [(f"other{number}", "", f"filler {number}") for number in range(2500)]
    study.load(scrape(("t.1", "", "thanks oriel vantry"), *filler, ("t", "Oriel Vantry", "the start")))
    assert study.texts()[0] == "thanks [NAME]"


def test_ids_are_strings_and_may_repeat_in_a_plain_table(study):
    big = ["1500000000000000123", "1500000000000000124"]
    file = table(["id", "text"], [big[0], "same"], [big[1], "same"], ["", "NA"], [7, "null"], [7, "None"], [7, "None"])
    assert counts(study.load(file)) == (6, 0, 0, 0)
    assert [comment["source_id"] for comment in study.comments()] == [*big, None, "7", "7", "7"]
    assert counts(study.load(file, name="renamed.csv")) == (0, 6, 0, 0)


def test_a_plain_table_is_threaded_within_its_own_file_first(study):
    header = ["id", "parent_id", "text"]
    study.load(table(header, [2, 1, "reply"], [1, 0, "first top"], [3, 0, "lone"]))
    study.load(table(header, [1, 0, "second top"], [2, 1, "its reply"], [9, 3, "late reply"]))
    assert parents(study) == {
        **dict.fromkeys(["first top", "lone", "second top"]),
        "reply": "first top",
        "its reply": "second top",
        "late reply": "lone",
    }
    assert len({comment["thread"] for comment in study.comments()}) == 3


def test_a_nul_or_a_lone_surrogate_cannot_break_an_export(study):
    study.load(
        "\n".join(json.dumps({"text": text, "label": HD}) for text in ("nul\0 here", "half \ud83d pair", "fine"))
    )
    assert study.freeze().summary["items"] == 3


def test_a_tweet_known_only_as_context_is_not_labelled_until_it_is_imported_itself(study):
    parent = {"id": "10", "text": "the parent tweet", "author_id": "1", "edit_history_tweet_ids": []}
    reply = parent | {"id": "11", "text": "the reply", "referenced_tweets": [{"type": "replied_to", "id": "10"}]}
    assert counts(study.load(json.dumps({"data": [reply], "includes": {"tweets": [parent]}}))) == (1, 0, 0, 0)
    [item] = study.person("reader").next()
    assert ([each["text"] for each in item["context"]], study.texts()) == (["the parent tweet"], ["the reply"])
    assert counts(study.load(json.dumps({"data": [parent]}))) == (1, 0, 0, 0)
    assert parents(study) == {"the parent tweet": None, "the reply": "the parent tweet"}
    assert Task.objects.count() == 2


ROWS = [[f"comment {number}", NONE] for number in range(40)]


def labelled(*rows):
    return table(["text", "label"], *rows)


@pytest.mark.parametrize("together", [True, False])
def test_splits_that_share_comments_are_kept_whole(study, together):
    files = [labelled(*ROWS[:30], ROWS[3]), labelled(ROWS[20], ROWS[35], ROWS[3], ROWS[36], ROWS[11], ROWS[37])]
    for batch in [files] if together else [[file] for file in files]:
        study.load(*batch)
    assert len(study.comments()) == 37
    assert counts(study.load(files[1])) == (0, 6, 0, 0)
    assert counts(study.load(*reversed(files))) == (0, 37, 0, 0)


@pytest.mark.parametrize(
    ("rows", "new"),
    [(ROWS[:25], 5), (ROWS[10:], 20), (random.Random(0).sample(ROWS, 40), 20), (ROWS[:20:3], 0)],
    ids=["extended", "overlapping", "extended and sorted", "filtered"],
)
def test_another_export_of_a_labelled_table_adds_only_its_new_rows(study, rows, new):
    study.load(labelled(*ROWS[:20]))
    assert counts(study.load(labelled(*rows), name="again.csv")) == (new, len(rows) - new, 0, 0)


def test_one_file_given_twice_is_imported_once(study):
    assert counts(study.load(labelled(*ROWS), labelled(*ROWS))) == (40, 40, 0, 0)


def test_votes_come_in_once_and_new_ones_are_added(make_study):
    study = make_study(taxonomy=from_names(["0", "1"]))
    study.load(table(["text", "a1", "a2", "a3"], ["first", "1.0", "1.0", ""], ["second", "0.0", "1", "0"]))
    report = study.load(table(["text", "a1", "a2", "a3"], ["first", "1", "1", "1"], ["second", "0", "0", "0"]))
    assert counts(report) == (0, 2, 0, 0)
    assert list(Task.objects.order_by("comment").values_list("pattern", flat=True)) == ["1|1|1", "0|0|1"]
    assert Vote.objects.filter(standing="extra").count() == 1
    assert "earlier ones still count" in report["files"][0]["warnings"][0]
    assert study.person("idle").next() == []


def test_a_persons_first_vote_in_a_file_counts(make_study):
    study = make_study(taxonomy=from_names(["x", "y"]))
    rows = [
        [1, "one", "p", "x"],
        [1, "one", "q", "x"],
        [1, "one", "p", "y"],
        [2, "two", "p", "y"],
        [2, "two", "q", "y"],
    ]
    file = table(["id", "text", "annotator", "label"], *rows)
    assert [counts(study.load(file)) for _ in range(2)] == [(5, 0, 0, 0), (0, 5, 0, 0)]
    assert (study.alphas(), Vote.objects.count()) == ({"2": 1}, 5)


def test_an_unknown_label_stops_the_import_until_it_is_mapped(study):
    file = labelled(["one", "Hope_speech"], ["two", "anti-gay"], ["three", "?"])
    with pytest.raises(Refused, match=r"lacks 2 of the labels found: “anti-gay”, “\?”"):
        study.load(file)
    assert study.comments() == []
    study.load(file, spellings={"anti-gay": "Homophobic", "?": ""})
    assert list(Task.objects.order_by("comment").values_list("given", "required")) == [
        (HOPE, 0),
        ("homophobic", 0),
        ("", 3),
    ]


def test_labels_that_cannot_go_together_reject_their_row(study):
    report = study.load(labelled(["one", HD], ["two", f"{HD};{NONE}"], ["three", NONE]))
    assert counts(report) == (2, 0, 0, 1)
    assert report["files"][0]["rejections"][0][0] == 3


def test_a_failure_halfway_rolls_everything_back(study, monkeypatch):
    study.add("already here")
    insert = Store.insert

    def fail_on_the_second_chunk(store, comments):
        if store.index > 2000:
            raise OSError(28, "No space left on device")
        insert(store, comments)

    monkeypatch.setattr(Store, "insert", fail_on_the_second_chunk)
    with pytest.raises(Refused, match="No space left"):
        study.load(labelled(*([f"row {number}", NONE] for number in range(2100))))
    assert (study.texts(), Task.objects.count(), list(settings.STAGING.iterdir())) == (["already here"], 1, [])


def test_an_idle_upload_is_deleted_after_an_hour(study):
    job = study.start_import("text\nwaiting")
    for path in settings.STAGING.rglob("*"):
        os.utime(path, (0, 0))
    tidy_imports()
    assert len(list(settings.STAGING.iterdir())) == 1
    study.project.jobs.filter(pk=job.pk).update(state="failed")
    tidy_imports()
    assert list(settings.STAGING.iterdir()) == []


def test_titles_and_file_names_are_scrubbed(study):
    video = {"id": "v1", "title": "Call 9840054321", "extractor": "youtube"}
    study.load(json.dumps(video | {"comments": [{"id": "c", "parent": "root", "text": "hello", "author": "x"}]}))
    for name in ("tam_3_dev.tsv", "from kavi@example.com.csv"):
        study.add(name[:3], name=name)
    assert [source.title for source in Source.objects.order_by("pk")] == [
        "Call [PHONE]",
        "tam_3_dev.tsv",
        "from [EMAIL]",
    ]


def test_copies_are_grouped_across_imports(study):
    study.add("we all deserve the same respect", "something else")
    study.add("WE ALL deserve the same respect, bro! 🌈")
    first, other, copy = (comment["group"] for comment in study.comments())
    assert first == copy != other


def test_a_database_opened_with_another_key_is_refused(study, settings):
    settings.INSTALLATION = "another"
    with pytest.raises(Refused, match=r"another hash\.key"):
        study.add("anything")


def test_in_a_table_with_authors_but_no_threads_nearby_authors_names_are_masked(study):
    study.load(
        table(["author", "text"], ["Oriel Vantry", "a first remark"], ["Quillon", "I think oriel vantry is right"])
    )
    assert study.texts()[1] == "I think [NAME] is right"


def test_a_fault_names_its_file(study):
    with pytest.raises(Refused, match=r"^blank\.csv: The file is empty"):
        study.load("", name="blank.csv")


def test_ids_and_annotators_that_are_addresses_are_masked_and_still_told_apart(study):
    rows = [["https://x.example/kavi_92/1", "one", who, HD] for who in ("p@example.org", "q@example.org")]
    for _ in range(2):
        study.load(table(["id", "text", "annotator", "label"], *rows))
    assert [comment["source_id"] for comment in study.comments()] == ["[URL]"]
    assert [each.alias[:7] for each in study.project.members.filter(user=None)] == ["[EMAIL]"] * 2
