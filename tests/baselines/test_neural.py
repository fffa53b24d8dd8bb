from dataclasses import replace

import numpy as np
import pytest

from baselines.crew import cross_validate
from baselines.recipes import Part
from baselines.suites import presets
from tests.baselines.made_up import data_of, write_encoder, write_vectors

SINGLE, SEVERAL = "a" * 24 + "b" * 12 + "c" * 12, ["a"] * 16 + ["ab"] * 16 + ["c"] * 16


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A paper's model on a tiny encoder and vectors. A network learns faster, since it has so few comments."""
    folder = tmp_path_factory.mktemp("pretrained")
    files = {"encoder": write_encoder(folder / "bert"), "vectors": write_vectors(folder / "words.vec")}

    def find(name, key):
        suite = presets()[name]
        for setting in filter(suite.uses, files):
            suite = suite.overridden(setting, {"": str(files[setting])})
        recipe = suite.models("en")[key]
        settings = recipe.classifier.settings
        quick = {"epochs": 15, "learning_rate": 0.01, "batch_size": 16} if "epochs" in settings else {}
        quick |= {"patience": 15} if settings.get("patience") else {}
        return replace(recipe, classifier=Part(recipe.classifier.kind, settings | quick))

    return find


@pytest.mark.parametrize(
    ("suite", "key", "labels"),
    [
        ("lidoma-2023", "cnn+words", SINGLE),
        ("lidoma-2023", "cnn+words", SEVERAL),
        ("chakravarthi-2021", "bilstm+bert", SINGLE),
        ("chakravarthi-2021", "fine-tuning+bert", SEVERAL),
        ("chakravarthi-2021", "gaussian-nb+words.vec", SINGLE),
        ("labtl-2024", "knn+words.vec+distances", SINGLE),
        ("vel-2024", "xgboost+bert+smote", SINGLE),
        ("vel-2024", "lstm+bert+oversampling", SINGLE),
        ("vel-2024", "lora+bert+oversampling", SINGLE),
        ("default-neural", "default-neural", SINGLE),
    ],
    ids=lambda value: value if value not in (SINGLE, SEVERAL) else str(value == SEVERAL),
)
def test_each_model_beats_the_majority_class(model, suite, key, labels):
    scores = cross_validate({key: model(suite, key), "majority": model(suite, "majority")}, data_of(labels))
    assert scores["majority"].macro_f1 < 0.3 < 0.55 < scores[key].macro_f1


def test_lora_leaves_the_encoders_own_weights_alone(model):
    from baselines.training.networks import FineTuned

    network = FineTuned(model("vel-2024", "lora+bert+oversampling"), used=[2, 3], classes=3)
    learning = {name for name, weights in network.named_parameters() if weights.requires_grad}
    assert {name for name in learning if ".lora_" not in name} == {"output.1.weight", "output.1.bias"}
    assert all(any(layer in name for name in learning) for layer in ("query", "value", "intermediate"))


def test_dropping_unused_subwords_and_padding_change_no_score(model):
    import torch

    from baselines.encoders import load_encoder
    from baselines.training.networks import FineTuned

    recipe = model("chakravarthi-2021", "fine-tuning+bert")
    network, (_, whole) = (
        FineTuned(recipe, used=[2, 3, 7, 11], classes=3).eval(),
        load_encoder(recipe.features["encoder"]),
    )
    expected = network.output(whole(torch.tensor([[2, 11, 7, 3]])).last_hidden_state[:, 0])
    assert torch.allclose(network(torch.tensor([[2, 11, 7, 3, 0, 0]]), torch.tensor([4])), expected, atol=1e-5)


def test_early_stopping_watches_no_copy_of_a_comment_that_is_learnt():
    from baselines.training.neural import hold_out

    classes, groups = np.array([0] * 80 + [1] * 20), np.arange(100) // 2
    learnt, watched = hold_out(classes, groups)
    assert (np.bincount(classes[watched]).tolist(), len(learnt)) == ([8, 2], 90)
    assert set(groups[learnt]).isdisjoint(groups[watched])
