"""One model of a suite, in full. Its name is made from its settings, so it cannot claim what was not used."""

import json
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Self

from baselines.kinds import CLASSIFIERS, ENCODER, FEATURES, RESAMPLING

WEIGHTINGS = {"count": "counts", "binary": "presence", "tfidf": "TF-IDF"}
# These act inside each training fold, so features that differ only in them share what is extracted.
FITTED = ("weighting", "min_comments", "best", "vocabulary")


def short_name(pretrained: str) -> str:
    """A hub id as it is; a path without the folders above it, since names are published."""
    return PurePath(pretrained).name if PurePath(pretrained).is_absolute() else pretrained


@dataclass(frozen=True)
class Part:
    kind: str
    settings: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]


@dataclass(frozen=True)
class Recipe:
    features: Part
    classifier: Part
    resampling: str = "none"
    # Each comment is represented by its distances to the training comments.
    distances: bool = False
    # It also trains on another release's comments.
    extra: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {name: Part(**stored[name]) for name in ("features", "classifier")}
        return cls(**stored | parts)

    @property
    def form(self) -> str:
        return "distances" if self.distances else FEATURES[self.features.kind].forms[0]

    @property
    def source(self) -> str:
        """The same for all recipes that can share one extraction from the texts."""
        settings = {name: value for name, value in self.features.settings.items() if name not in FITTED}
        return json.dumps([self.features.kind, settings], sort_keys=True)

    @property
    def modules(self) -> set[str]:
        """The optional packages that it needs."""
        kinds = FEATURES[self.features.kind], CLASSIFIERS[self.classifier.kind], RESAMPLING[self.resampling]
        return {module for kind in kinds for module in kind.modules} | set(ENCODER if self.encoders else ())

    @property
    def encoders(self) -> list[str]:
        settings = self.features.settings
        return [settings["encoder"]] if "encoder" in settings else list(settings.get("encoders", []))

    @property
    def name(self) -> str:
        notes = [RESAMPLING[self.resampling].title, "with extra data" * self.extra]
        return ", ".join(filter(None, [self._model_name(), *notes]))

    def _model_name(self) -> str:
        features, classifier = self.features, self.classifier
        title = "Bi" * bool(classifier.settings.get("bidirectional")) + CLASSIFIERS[classifier.kind].title
        pretrained = " and ".join(map(short_name, self.encoders or [features.settings.get("vectors", "")]))
        match features.kind:
            case "none":
                return title
            case "recommended":
                return f"{title} with {pretrained}" if pretrained else title
            case "subwords":
                return f"{title} of {pretrained}"
            case "ngrams":
                low, high = features["sizes"]
                terms = f"{features['unit'][:-1]} {low if low == high else f'{low}–{high}'}-grams"
                best = f"the {features['best']} best " if features["best"] else ""
                what = f"{WEIGHTINGS[features['weighting']]} of {best}{'words' if terms == 'word 1-grams' else terms}"
            case "embeddings":
                what = f"{'[CLS]' if features['pooling'] == 'cls' else 'mean'} embeddings"
            case kind:
                what = FEATURES[kind].title
        return f"{title} on {'distances by ' * self.distances}{what}{f' from {pretrained}' if pretrained else ''}"


MAJORITY = Recipe(Part("none", {}), Part("majority", {}))
