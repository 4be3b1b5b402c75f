"""How often the gate is wrong: simulated checkpoints on the built-in cases, through the real gate.

A row is right when a hidden normal number is low enough. Most of that number belongs to the
picture, so a picture's rows agree as they do for real models, and a part is each checkpoint's own.
"""

import argparse
from collections import Counter
from statistics import NormalDist

import numpy as np

from vlmbias.baselines.baseline import Baseline
from vlmbias.core.options import GateOptions
from vlmbias.core.result import Result
from vlmbias.core.setup import Settings, Setup
from vlmbias.gate.changes import Rules
from vlmbias.gate.verdict import Judgement
from vlmbias.run.folder import Ending
from vlmbias.sources.load import load_cases

ACCURACY, CONTROL_ACCURACY, BIASED_OF_WRONG = 0.4, 0.85, 0.75
OF_THE_PICTURE = 0.8
SETUP = Setup(model="simulated", settings=Settings(backend="none"))

CASES = load_cases(["builtin"]).cases
DOMAINS = sorted({case.domain for case in CASES})
_, PICTURE_OF = np.unique([case.picture for case in CASES], return_inverse=True)
GRADED = [
    [Result(**case.facts(), outcome=outcome) for outcome in ("correct", "biased", "wrong")]
    for case in CASES
]


def correlated(rng: np.random.Generator) -> np.ndarray:
    pictures, rows = rng.normal(size=(2, PICTURE_OF.max() + 1)), rng.normal(size=(2, len(CASES)))
    return OF_THE_PICTURE**0.5 * pictures[:, PICTURE_OF] + (1 - OF_THE_PICTURE) ** 0.5 * rows


def checkpoint(hidden: np.ndarray, accuracy: dict[str, float]) -> list[Result]:
    def below(share: float) -> float:
        return NormalDist().inv_cdf(share) if share else -np.inf

    limits = {domain: below(share) for domain, share in accuracy.items()}
    control, familiar = below(CONTROL_ACCURACY), below(BIASED_OF_WRONG)
    results = []
    for case, graded, skill, prior in zip(CASES, GRADED, *hidden.tolist(), strict=True):
        right = skill < (control if case.control else limits[case.domain])
        results.append(graded[0 if right else 1 if prior < familiar and not case.control else 2])
    return results


def trial(rng: np.random.Generator, own: float, changed: dict[str, float]) -> Judgement:
    shared, usual = correlated(rng), dict.fromkeys(DOMAINS, ACCURACY)
    old, new = (
        checkpoint((1 - own) ** 0.5 * shared + own**0.5 * correlated(rng), accuracy)
        for accuracy in (usual, usual | changed)
    )
    rules = Rules(GateOptions(), Baseline("old", SETUP, {result.id: result for result in old}))
    return Judgement([rules.compared(result) for result in new], SETUP, rules, Ending())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=350)
    trials, rng = parser.parse_args().trials, np.random.default_rng(0)
    scenarios = {
        "equally good": lambda _: {},
        "5 points worse": lambda _: dict.fromkeys(DOMAINS, ACCURACY - 0.05),
        "one domain falls from 40% to 0": lambda n: {DOMAINS[n % len(DOMAINS)]: 0.0},
    }
    print("| the new checkpoint | cases that flip | pass | inconclusive | fail |")
    print("|---|--:|--:|--:|--:|")
    for own in (0.02, 0.15):
        for name, change in scenarios.items():
            verdicts, flips = Counter[str](), 0
            for number in range(trials):
                judged = trial(rng, own, change(number))
                verdicts[judged.verdict] += 1
                flips += judged.changes["regressed"] + judged.changes["fixed"]
            shares = (f"{verdicts[v] / trials:.1%}" for v in ("pass", "inconclusive", "fail"))
            print(f"| {name} | {flips / trials / len(CASES):.0%} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
