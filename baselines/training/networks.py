"""The papers' neural networks. Each maps a padded batch and its lengths to a score for every class."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
lazy from peft import LoraConfig, get_peft_model

from baselines.encoders import load_encoder
from baselines.recipes import Recipe


def _real(lengths: Tensor, padded: Tensor) -> Tensor:
    """Which places of a batch are not padding."""
    return torch.arange(padded.shape[1], device=padded.device) < lengths.to(padded.device)[:, None]


class Cnn(nn.Module):
    def __init__(self, recipe: Recipe, words: int, classes: int) -> None:
        super().__init__()
        settings = recipe.classifier
        self.l2 = settings["l2"]
        self.embedding = nn.Embedding(words, settings["dimensions"], padding_idx=0)
        # As Keras starts it. From torch's far larger values, rare words stay mostly noise.
        nn.init.uniform_(self.embedding.weight[1:], -0.05, 0.05)
        self.convolution = nn.Conv1d(settings["dimensions"], settings["filters"], settings["width"])
        self.output = nn.Sequential(nn.Dropout(settings["dropout"]), nn.Linear(settings["filters"], classes))

    def forward(self, words: Tensor, lengths: Tensor) -> Any:
        padded = nn.functional.pad(words, (0, self.convolution.kernel_size[0] - 1))
        found = self.convolution(self.embedding(padded).transpose(1, 2)).relu()
        return self.output((found * _real(lengths, words)[:, None]).amax(dim=2))

    def penalty(self) -> Any:
        return self.l2 * sum(weights.square().sum() for weights in self.convolution.parameters())


class Lstm(nn.Module):
    def __init__(self, recipe: Recipe, dimensions: int, classes: int) -> None:
        super().__init__()
        settings = recipe.classifier
        self.directions = 1 + settings["bidirectional"]
        self.flattened = recipe.features["max_tokens"] if settings["flatten"] else 0
        self.lstm = nn.LSTM(
            dimensions, settings["hidden"], settings["layers"], batch_first=True, bidirectional=self.directions > 1
        )
        size = settings["hidden"] * self.directions * (self.flattened or 1)
        hidden = [nn.Linear(size, settings["dense"]), nn.ReLU()] if settings["dense"] else []
        self.output = nn.Sequential(
            nn.Dropout(settings["dropout"]), *hidden, nn.Linear(settings["dense"] or size, classes)
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Any:
        packed = pack_padded_sequence(states.float(), lengths, batch_first=True, enforce_sorted=False)
        outputs, (last, _) = self.lstm(packed)
        if self.flattened:
            return self.output(pad_packed_sequence(outputs, True, total_length=self.flattened)[0].flatten(1))
        return self.output(last[-self.directions :].transpose(0, 1).flatten(1))


class FineTuned(nn.Module):
    """An encoder with one dense layer on its first token. With LoRA only adapters and that layer learn."""

    def __init__(self, recipe: Recipe, used: list[int], classes: int) -> None:
        super().__init__()
        _, self.encoder = load_encoder(recipe.features["encoder"])
        # Most of a multilingual encoder's weights are for subwords that no comment has. They could not change
        # a prediction, but each step of the optimiser would go through them all.
        whole = self.encoder.get_input_embeddings()
        self.used = nn.Buffer(torch.tensor(used))
        self.encoder.set_input_embeddings(
            nn.Embedding(len(used), whole.embedding_dim, _weight=whole.weight[used].detach())
        )
        size = self.encoder.config.hidden_size
        if recipe.classifier.kind == "lora":
            rank = recipe.classifier["rank"]
            self.encoder = get_peft_model(
                self.encoder, LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            )
        self.output = nn.Sequential(nn.Dropout(recipe.classifier["dropout"]), nn.Linear(size, classes))

    def forward(self, subwords: Tensor, lengths: Tensor) -> Any:
        embedded = self.encoder.get_input_embeddings()(torch.searchsorted(self.used, subwords))
        states = self.encoder(inputs_embeds=embedded, attention_mask=_real(lengths, subwords).long())
        return self.output(states.last_hidden_state[:, 0])
