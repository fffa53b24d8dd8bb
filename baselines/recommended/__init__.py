"""The recommended model: one recipe for every corpus. `encode` once, then `fit` on any of its rows."""

from baselines.recommended.encoding import ENCODERS, Encoded, encode
from baselines.recommended.model import Model, fit

__all__ = ["ENCODERS", "Encoded", "Model", "encode", "fit"]
