import random
from collections import Counter

from annotation.models import Task
from annotation.progress import TALLIED
from corpus.sql import count_alike, update_rows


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
