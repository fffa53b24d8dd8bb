"""Pretrained text encoders, named by hub id or folder. torch is imported only when one is used."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
lazy import torch
lazy from safetensors import SafetensorError
lazy from transformers import AutoModel, AutoTokenizer, logging

from corpus.errors import Refused

Pooling = Literal["mean", "cls"]
# Called with how many distinct texts are done, and how many there are.
Progress = Callable[[int, int], object]

MAX_TOKENS = 256
TOKENS_PER_BATCH = 2048


def device() -> str:
    """Where torch should compute: on a GPU if there is one."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise Refused('This model needs torch and transformers; install them with: pip install ".[neural]"')
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def load_encoder(name_or_folder: str) -> tuple[Any, Any]:
    """The tokenizer, and the model in evaluation mode. Neither pickled weights nor a model's own code are run."""
    place = device()
    # The library's report on unused weights would alarm; those that are missing are checked for below.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    refusal = Refused(
        f"The encoder {name_or_folder} could not be loaded; name a folder, or a Hugging Face model that this "
        "machine can reach, with a tokenizer, safetensors weights and no code of its own."
    )
    try:
        model, report = AutoModel.from_pretrained(
            name_or_folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = AutoTokenizer.from_pretrained(name_or_folder, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise refusal from error
    # Either would load without complaint, and give noise. Many checkpoints lack the pooler, which is not used.
    if len(tokenizer) <= len(tokenizer.all_special_ids) or any("pooler" not in key for key in report["missing_keys"]):
        raise refusal
    return tokenizer, model.to(place).eval()


def embed(
    texts: Sequence[str], name: str, pooling: Pooling = "mean", progress: Progress | None = None
) -> NDArray[np.float32]:
    """A row for each text: the mean of its tokens' last hidden states, or the first token's."""
    tokenizer, model = load_encoder(name)
    row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    vectors = np.zeros((len(row_of), model.config.hidden_size), np.float32)
    # RoBERTa keeps two of its positions for padding.
    limit = min(MAX_TOKENS, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2)
    tokens = [tokenizer(text, truncation=True, max_length=limit)["input_ids"] for text in row_of]
    # Texts of like length share a batch, so that little work goes on padding.
    order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    done = 0
    while done < len(order):
        rows = order[done : done + TOKENS_PER_BATCH // max(len(tokens[order[done]]), 1)]
        batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, padding_side="right", return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch.to(model.device)).last_hidden_state
            mask = batch["attention_mask"].unsqueeze(-1)
            pooled = states[:, 0] if pooling == "cls" else (states * mask).sum(1) / mask.sum(1).clamp(min=1)
        vectors[rows] = pooled.cpu().numpy()
        done += len(rows)
        if progress:
            progress(done, len(order))
    return vectors[[row_of[text] for text in texts]]
