"""Linear probes, tested only on families of pictures that they weren't trained on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vlmbias.gate.sample import Rate
from vlmbias.gate.statistics import interval

FOLDS, _SHUFFLES = 5, 5
_PENALTIES = (1e-1, 1e0, 1e1, 1e2, 1e3)


@dataclass(frozen=True)
class Layer:
    name: str
    accuracy: Rate
    shuffled: float


def probe_layers(
    features: Mapping[str, Any], changed: Sequence[bool], families: Sequence[str]
) -> list[Layer]:
    labels, (_, groups) = np.array(changed), np.unique(families, return_inverse=True)
    # Swapping a whole family's labels keeps the classes balanced, and its widths in agreement.
    swaps = np.random.default_rng(0).random((_SHUFFLES, groups.max() + 1)) < 0.5

    def right(rows: Any, truth: Any) -> Any:
        probe = make_pipeline(StandardScaler(), RidgeClassifierCV(_PENALTIES))
        folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
        return cross_val_predict(probe, rows, truth, groups=groups, cv=folds) == truth

    return [
        Layer(
            name,
            rate_by_family(right(rows, labels).tolist(), families),
            float(np.mean([right(rows, labels ^ swap[groups]) for swap in swaps])),
        )
        for name, rows in features.items()
    ]


def rate_by_family(scores: Sequence[float], families: Sequence[str]) -> Rate:
    value, pulls = sum(scores) / len(scores), dict.fromkeys(families, 0.0)
    for score, family in zip(scores, families, strict=True):
        pulls[family] += (score - value) / len(scores)
    weights = [size / len(scores) for size in Counter(families).values()]
    return Rate(value, *interval(value, weights, list(pulls.values()), len(scores)))
