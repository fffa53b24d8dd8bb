import numpy as np
import pytest

from baselines import encoders
from baselines.encoders import embed, load_encoder
from corpus.errors import Refused

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "love", "is", "kind"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    path = tmp_path_factory.mktemp("encoder")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=16, **sizes)
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)}).save_pretrained(path)
    return path


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_batches_give_what_each_text_gives_alone(folder, pooling, monkeypatch):
    monkeypatch.setattr(encoders, "TOKENS_PER_BATCH", 28)
    texts, steps = ["love", "love is kind", "", "love", "is " * 99], []
    vectors = embed(texts, str(folder), pooling, lambda *step: steps.append(step))

    tokenizer, model = load_encoder(str(folder))
    for text, vector in zip(texts, vectors, strict=True):
        alone = tokenizer(text, truncation=True, max_length=14, return_tensors="pt").to(model.device)
        states = model(**alone).last_hidden_state[0].detach().cpu().numpy()
        np.testing.assert_allclose(vector, states.mean(axis=0) if pooling == "mean" else states[0], atol=1e-5)
    assert vectors.dtype == np.float32
    assert steps == [(2, 4), (4, 4)]


def test_no_texts_give_no_rows(folder):
    assert embed([], str(folder)).shape == (0, 8)


@pytest.mark.parametrize("weights", ["pytorch_model.bin", "model.safetensors"])
def test_pickled_or_broken_weights_are_refused(folder, weights, tmp_path):
    import torch

    _, model = load_encoder(str(folder))
    model.config.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / weights)
    with pytest.raises(Refused, match="could not be loaded"):
        load_encoder(str(tmp_path))


def test_a_folder_with_no_tokenizer_is_refused(folder, tmp_path):
    load_encoder(str(folder))[1].save_pretrained(tmp_path)
    with pytest.raises(Refused, match="could not be loaded"):
        load_encoder(str(tmp_path))


def test_a_missing_extra_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    with pytest.raises(Refused, match=r'pip install "\.\[neural\]"'):
        load_encoder("anything")
