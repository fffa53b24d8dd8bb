from itertools import islice, repeat

import numpy as np
import pytest
from scipy.stats import binomtest

from annotation.prevalence import estimate_prevalence
from baselines.learning import selection
from baselines.learning.curves import learning_curves, summarise_curves
from baselines.learning.keywords import Keywords
from baselines.learning.selection import train_selector
from baselines.learning.suspects import out_of_fold, rank_suspects
from baselines.recommended import encode
from benchmarks import replay_rare, replay_suspects
from tests.baselines.test_recommended import made_up

NAMES = ["Calm", "Rude", "Kind"]


@pytest.mark.parametrize(("found", "drawn"), [(0, 50), (1, 1), (13, 4946), (20, 40)])
def test_prevalence_is_wilsons(found, drawn):
    estimate = estimate_prevalence(found, drawn)
    expected = binomtest(found, drawn).proportion_ci(method="wilson")
    assert (estimate.share, estimate.low, estimate.high) == pytest.approx((found / drawn, *expected))


def test_no_draws_give_no_prevalence():
    assert estimate_prevalence(0, 0) is None


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("Maricón", "esos MARICONES", True),
        ("sin", "such sins!", True),
        ("sin", "since then", False),
        ("sin*", "sinful", True),
        ("rans", "trans", False),
        ("9", "he is 9.", True),
        ("9", "in 1990, or the 90s", False),
        ("user", "[USER] hello", False),
        ("against  nature", "Against\nnature", True),
        ("a.b(", "a.b(c", True),
        ("a.b(", "axb(c", False),
        ("🌈", "love🌈wins", True),
        ("同性", "支持同性婚姻", True),
        ("திருநங்கை", "திருநங்கைகளுக்கு உரிமை", True),
        ("மனிதன்", "மனிதனுக்கு", True),
        ("பாவம்", "பாவத்தை", True),
        ("பாவம்", "பாவங்கள்", True),
        ("பாவம்", "பாவாடை", False),
        ("*", "anything", False),
    ],
)
def test_keywords(keyword, text, found):
    assert Keywords([keyword]).score(text) == (0.5 if found else 0)


def test_different_keywords_count_and_repeats_do_not():
    assert [Keywords(["shame", "sin", " "]).score(text) for text in ("sin sin sins", "shameful sin")] == [0.5, 0.75]


@pytest.mark.parametrize("counts", [(0, 0, 0), (5, 0, 0)])
def test_keywords_order_the_pool_until_a_class_is_short(counts):
    texts, truth, groups = made_up(*counts)
    assert not train_selector(texts, truth, groups, False).ready
    selector = train_selector(texts, truth, groups, False, ["shame"])
    assert selector.ready
    assert list(selector.stream(["hello", "shameful"])) == [0, 0.5]


def test_the_shortest_class_comes_first_whichever_column_it_has(monkeypatch):
    selector = train_selector(*made_up(10, 90, 30), False, ["unrelated"])
    pool = made_up(5, 5, 5, seed=1)[0]
    pool.append(pool[5] + " unrelated")
    monkeypatch.setattr(selection, "CHUNK", 4)
    scores = list(selector.stream(pool))
    assert scores == pytest.approx(selector.scores(encode(pool)))
    assert min(scores[:5]) > max(scores[10:15]) >= min(scores[10:15]) > max(scores[5:10] + scores[15:])


def test_a_label_that_most_comments_lack_is_short():
    texts, truth, groups = made_up(10, 40)
    selector = train_selector(texts, truth[:, :1], groups, True)
    first, second = selector.stream(made_up(1, 1, seed=1)[0])
    assert first > 0.5 > second


def test_an_endless_pool_is_scored_a_chunk_at_a_time(monkeypatch):
    monkeypatch.setattr(selection, "CHUNK", 10)
    selector = train_selector(*made_up(0, 0), False, ["shame"])
    assert list(islice(selector.stream(repeat("shame")), 25)) == [0.5] * 25


def test_a_wrong_label_heads_the_suspects():
    texts, truth, groups = made_up(40, 20)
    truth[0] = [False, True]
    steps = []
    probabilities = out_of_fold(encode(texts), truth, groups, groups % 2, False, lambda *step: steps.append(step))
    first, second = rank_suspects(probabilities, truth, groups, NAMES, False, limit=2)
    assert (first.row, first.likelier, second.likelier) == (0, (0,), None)
    assert first.score > 0.5 > second.score
    assert steps == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_votes_and_copies_raise_suspicion_and_are_given_as_reasons():
    truth = np.eye(3, dtype=bool)[[0, 0, 0, 0, 0, 1]]
    probabilities = np.tile([0.6, 0.4, 0.0], (6, 1))
    groups = np.array([7, 8, 9, 9, 9, 9])
    ranked = rank_suspects(probabilities, truth, groups, NAMES, False, [None, 2 / 3, 1, 1, 1, 1])
    assert [(each.row, each.likelier) for each in ranked[:3]] == [(5, (0,)), (1, None), (0, None)]
    assert [each.reasons for each in ranked[:4]] == [
        ("The model gives “Rude” 40% and “Calm” 60%.", "3 of this comment's 3 copies have another label."),
        ("Only 67% of the votes chose this label.",),
        (),
        ("1 of this comment's 3 copies has another label.",),
    ]


def test_a_class_that_the_model_cannot_see_does_not_head_the_list():
    truth = np.eye(3, dtype=bool)[[2, 2, 1, 0]]
    probabilities = np.array([[0.9, 0.09, 0.01]] * 2 + [[0.3, 0.7, 0.0], [0.1, 0.9, 0.0]])
    probabilities, truth = np.vstack([probabilities, [1, 0, 0]]), np.vstack([truth, truth[3]])
    assert rank_suspects(probabilities, truth, np.arange(5), NAMES, False)[0].row == 3


def test_a_missing_or_extra_label_is_suspect():
    truth = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 0]], dtype=bool)
    probabilities = np.array([[0.9, 0.1, 0.99], [0.9, 0.9, 0.1], [0.9, 0.2, 0.1]])
    ranked = rank_suspects(probabilities, truth, np.arange(3), NAMES, True)
    assert [(each.row, each.likelier, each.reasons) for each in ranked] == [
        (0, (0, 2), ("The model gives “Kind” 99%, but the label lacks it.",)),
        (2, (0,), ("The model gives “Rude” only 20%.",)),
        (1, None, ()),
    ]


def test_no_comments_give_no_suspects():
    assert rank_suspects(np.zeros((0, 3)), np.zeros((0, 3), bool), np.arange(0), NAMES, False) == []


def test_curves_rise_and_say_when_there_is_too_little():
    texts, truth, groups = made_up(84, 20)
    curves = learning_curves(encode(texts), truth, groups, groups % 2, False, more=1000)
    assert curves.sizes == sorted(curves.sizes) and curves.sizes[-1] == 52
    assert [each.members for each in curves.classes] == [84, 20]
    assert curves.classes[1].f1[0] < curves.classes[1].f1[-1]
    assert [each.forecast for each in curves.classes] == [None, None]
    assert "1,000 further" in curves.classes[0].note and "30 different" in curves.classes[1].note


@pytest.mark.parametrize(("errors", "gain"), [((0.4, 0.2, 0.1, 0.05), 0.025), ((0.2, 0.2, 0.2, 0.2), 0)])
def test_the_forecast_follows_the_curve(errors, gain):
    rows = np.arange(2000)
    truth = np.eye(2, dtype=bool)[rows // 1000]
    predicted = np.array([truth ^ (rows % 1000 < 1000 * error)[:, None] for error in errors])
    curve = summarise_curves(np.array([125.0, 250, 500, 1000]), predicted, truth, rows, 1000).classes[0]
    assert curve.f1 == pytest.approx([1 - error for error in errors])
    assert curve.forecast.gain == pytest.approx(gain, abs=1e-6)
    assert gain - 0.03 < curve.forecast.low <= curve.forecast.gain <= curve.forecast.high < gain + 0.03


@pytest.mark.parametrize(
    ("benchmark", "options", "expected"),
    [
        (replay_rare, "--labels 60 --batch 20 --keywords mango", "1.67x (1.67 to 1.67); 20 of 20 rare comments"),
        (replay_suspects, "--share 0.03", "100.0% of the flips"),
    ],
)
def test_replays_run_on_anyones_file(benchmark, options, expected, tmp_path, monkeypatch, capsys):
    texts, truth, _ = made_up(80, 20)
    path = tmp_path / "mine.csv"
    path.write_text("said,kind\n" + "".join(f"{a},{NAMES[b.argmax()]}\n" for a, b in zip(texts, truth, strict=True)))
    monkeypatch.setattr("sys.argv", ["replay", str(path), *f"--text said --label kind --seeds 0 {options}".split()])
    benchmark.main()
    assert expected in capsys.readouterr().out
