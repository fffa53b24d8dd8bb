import random
from collections import Counter

import pytest

from annotation.models import Task
from annotation.progress import TALLIED
from corpus.importing.storing import Store
from corpus.sql import count_alike, execute, fetch, update_rows
from tests.study import HD, table


def test_counting_by_jumps_gives_what_counting_each_row_does(make_study):
    chance, studies = random.Random(0), [make_study(name) for name in ("first", "second", "empty")]
    for study in studies[:2]:
        study.add(*(f"comment {number}" for number in range(150)))
    flags, words = (False, True), ("", "a", "B", "a,b", "a b", "é")
    columns = {"replaced": flags, "state": ("ready", "held"), "finished": flags, "pattern": words, "given": words[:2]}
    ids = Task.objects.values_list("id", flat=True)
    update_rows(Task, list(columns), [(*map(chance.choice, columns.values()), pk) for pk in ids])
    rounds = [study.project.rounds.first().pk for study in studies]
    for some in (rounds, rounds[1:], rounds[:1], rounds[2:], []):
        counted = count_alike(Task, TALLIED, some)
        expected = Counter(Task.objects.filter(round__in=some).values_list(*TALLIED))
        assert sorted(counted) == sorted((*kind, size) for kind, size in expected.items())


@pytest.mark.services_only
def test_an_import_of_votes_reads_no_table_again_and_again(study):
    def scanned():
        fetch("SELECT pg_stat_force_next_flush()")
        return fetch("SELECT sum(seq_tup_read) FROM pg_stat_user_tables")[0][0]

    # The plans depend on the space that earlier tests have left in the tables.
    execute("VACUUM (FULL, ANALYZE) corpus_comment, annotation_task, annotation_vote")
    before, rows = scanned(), 20_000
    study.load(table(["text", "annotator1", "annotator2"], *([f"comment {at}", HD, HD] for at in range(rows))))
    assert Task.objects.count() == rows
    assert scanned() - before < 15 * rows


def test_an_import_takes_shorter_turns_while_someone_is_labelling(study, monkeypatch):
    sizes, insert = [], Store.insert
    monkeypatch.setattr(Store, "insert", lambda store, rows: (sizes.append(len(rows)), insert(store, rows)))
    study.add(*(f"comment {at}" for at in range(450)))
    person = study.person("anbu")
    person.vote(person.next()[0], HD)
    study.add(*(f"later comment {at}" for at in range(450)), name="later.csv")
    assert (sizes, Task.objects.count()) == ([450, 200, 200, 50], 900)
