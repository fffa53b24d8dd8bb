import pytest

from annotation.pad import label_pad
from annotation.taxonomy import Taxonomy, from_file, from_names, presets
from corpus.errors import Refused

TREE, MEX = presets()["homotransphobia"], presets()["homo-mex"]


def names(levels):
    return [level.name for level in levels]


def test_a_leaf_has_a_class_on_every_level():
    assert {level.name: TREE.at(level, "hope-speech") for level in TREE.levels} == {
        "3": "non-anti-lgbt",
        "5": "hope-speech",
        "7": "hope-speech",
    }
    assert [TREE.at(level, "transphobic-threatening") for level in TREE.levels[:2]] == ["transphobic"] * 2


def test_an_inner_label_counts_only_where_it_is_determined():
    assert [TREE.at(level, "homophobic") for level in TREE.levels] == ["homophobic", "homophobic", ""]


def test_a_level_that_would_lose_a_branch_is_withheld():
    assert names(TREE.usable_levels(["homophobic", "transphobic", "non-anti-lgbt"])) == ["3"]
    assert names(TREE.usable_levels(["homophobic", "hope-speech"])) == ["3", "5"]
    assert names(TREE.usable_levels(["homophobic", "homophobic-derogation", "hope-speech"])) == ["3", "5", "7"]


@pytest.mark.parametrize(
    ("taxonomy", "spelling", "keys"),
    [
        (TREE, "Homophobia", ["homophobic"]),
        (TREE, " NON-ANTI-LGBT+ content", ["non-anti-lgbt"]),
        (TREE, "Hope_speech", ["hope-speech"]),
        (TREE, "hopeful", None),
        (from_names(["0", "1"]), "0.0", ["0"]),
        (from_names(["0", "1"]), "1,0", ["1"]),
        (from_names(["1", "-1"]), "-1.0", ["-1"]),
        (from_names(["A+", "A-"]), "A-", ["A-"]),
        (from_names(["A+", "A-"]), "a", None),
        (from_names(["படம்", "பாடம்"]), "பாடம் ", ["பாடம்"]),
        (from_names(["x", "y"]), "X; y", ["x", "y"]),
    ],
)
def test_spellings(taxonomy, spelling, keys):
    assert taxonomy.match(spelling) == keys


@pytest.mark.parametrize("preset", presets().values(), ids=presets())
def test_every_spelling_of_a_preset_means_one_label(preset):
    for label in preset.labels.values():
        assert [preset.match(each) for each in (label.name, *label.aliases)] == [[label.key]] * (1 + len(label.aliases))


def test_several_labels_only_where_the_taxonomy_allows():
    gay, lesbian, unrelated = (MEX.match(spelling)[0] for spelling in ("G", "L", "NR"))
    assert MEX.choose([lesbian, gay], leaves_only=True) == ",".join(sorted([gay, lesbian]))
    assert MEX.supported([gay, f"{gay},{lesbian}"], 2) == MEX.match("P")[0]
    for taxonomy, keys in ((MEX, [gay, unrelated]), (TREE, ["hope-speech", "counter-speech"])):
        with pytest.raises(Refused, match="cannot be chosen together"):
            taxonomy.choose(keys, leaves_only=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("labels = 3", "must each be"),
        ("[[labels]\n", "not TOML"),
        ('[[labels]]\nkey="a"', "2 to 100 labels"),
        ('[[labels]]\nkey="a"\n[[labels]]\nkey="a"', "listed twice"),
        ('[[labels]]\nkey="a"\nparent="b"', "listed before"),
        ('[[labels]]\nkey="a|b"', "without a comma"),
        ('[[labels]]\nkey="a"\nalias=["x"]', "field alias"),
        ('[[labels]]\nkey="a"\n[[labels]]\nkey="b"\n[[levels]]\nlabels=["a"]', "cover b exactly once"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(Refused, match=message):
        from_file(content.encode())


def test_without_levels_a_tree_has_its_top_and_its_leaves():
    labels = [{"key": "a"}, {"key": "a1", "parent": "a"}, {"key": "a2", "parent": "a"}, {"key": "b"}]
    assert [level.keys for level in Taxonomy({"labels": labels}).levels] == [("a", "b"), ("a1", "a2", "b")]


def test_each_leaf_gets_a_key():
    pad = [[(button.key, button.short) for button in branch.buttons] for branch in label_pad(TREE)]
    assert pad[1:] == [
        [("3", "Derogation"), ("4", "Threatening")],
        [("5", "Counter speech"), ("6", "Hope speech"), ("7", "None of the above")],
    ]
