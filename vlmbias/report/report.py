"""A judged run, with the figures that all its views share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from vlmbias.core.reply import Tokens
from vlmbias.core.result import CHANGES, Result
from vlmbias.core.text import duration, percent, plural, points
from vlmbias.gate import paired, sample
from vlmbias.gate.figures import Figures, self_disagreement
from vlmbias.gate.history import History
from vlmbias.gate.verdict import Judgement
from vlmbias.run.folder import Manifest

_FAILURES_FIRST = ("biased", "wrong", "no_answer", "truncated", "error", "correct")


@dataclass(frozen=True)
class Row:
    """Some of a run's cases. Its change is of those that the baseline has too."""

    name: str
    figures: Figures
    shared: Figures
    before: Figures

    def change(self, figure: str) -> float | None:
        now, before = getattr(self.shared, figure), getattr(self.before, figure)
        return float(now.value - before.value) if now and before else None


@dataclass(frozen=True)
class Report:
    judgement: Judgement
    manifest: Manifest
    folders: Sequence[Path] = ()
    """Runs' folders in which to look for images that the cache lacks."""
    history: History | None = None
    rendered: dict[str, str] = field(default_factory=dict, init=False)
    """Views that are wanted twice."""

    @property
    def results(self) -> Sequence[Result]:
        return self.judgement.results

    def row(self, name: str, results: Sequence[Result]) -> Row:
        baseline = self.judgement.rules.baseline
        figures, shared = Figures(results), [result for result in results if result.was]
        before = [baseline.results[result.id] for result in shared] if baseline else []
        same = len(shared) == len(results)
        return Row(name, figures, figures if same else Figures(shared), Figures(before))

    @cached_property
    def _scored(self) -> list[Result]:
        return self.judgement.judged or sample.scored(self.results)

    @cached_property
    def overall(self) -> Row:
        return self.row("mean of domains", sample.in_main_condition(self._scored))

    @cached_property
    def domains(self) -> list[Row]:
        groups = sample.grouped(self.overall.figures.results, sample.domain_namer(self._scored))
        return [self.row(name, results) for name, results in groups.items()]

    def subdomains(self, domain: Row) -> list[Row]:
        return [self.row(name, part.results) for name, part in domain.figures.subdomains.items()]

    @cached_property
    def conditions(self) -> list[Row]:
        groups = sample.grouped(self._scored, lambda result: result.condition)
        if len(groups) == 1:
            return [replace(self.overall, name=next(iter(groups)))]
        return [self.row(name, results) for name, results in groups.items()]

    @cached_property
    def visible_drops(self) -> dict[str, float | None]:
        """By domain, and overall under "": the smallest drop that this run could have seen."""
        drops = {test.name: test.smallest_visible_drop for test in self.judgement.tests}
        if paired.OVERALL not in drops:
            return {}
        overall = drops[paired.OVERALL]
        counted = [row.name for row in self.domains if row.figures.counted]
        alone = overall if len(counted) == 1 else None
        return {"": overall} | {name: drops.get(paired.in_domain(name), alone) for name in counted}

    @cached_property
    def errors(self) -> list[tuple[str, list[str]]]:
        """Each cause with its cases' ids, the commonest first."""
        failed = (result for result in self.results if result.outcome == "error")
        groups = sample.grouped(failed, lambda result: result.error or "")
        ids = [(cause, [result.id for result in results]) for cause, results in groups.items()]
        return sorted(ids, key=lambda group: -len(group[1]))

    @cached_property
    def noteworthy(self) -> list[Result]:
        """With a baseline, what changed; without, what failed. The worst first."""
        if self.judgement.rules.baseline:
            found = [result for result in self._scored if result.change not in (None, "new")]
        else:
            found = [result for result in self._scored if result.outcome != "correct"]
        # One of each picture before a second of any, or a short list would show one picture.
        seen: Counter[object] = Counter()

        def rank(result: Result) -> tuple[int, ...]:
            change, outcome = urgency(result)
            seen[picture := (result.picture, change, outcome)] += 1
            seen[domain := (result.domain, change, outcome, seen[picture])] += 1
            return change, outcome, seen[picture], seen[domain]

        return sorted(found, key=rank)

    @cached_property
    def tokens(self) -> Tokens:
        """Those paid for in this run."""
        used = [result.tokens for result in self.results if not result.reused]
        return Tokens(**{name: sum(getattr(t, name) for t in used) for name in Tokens.model_fields})

    @property
    def cost(self) -> float | None:
        prices = self.manifest.report
        if prices.input_price is None and prices.output_price is None:
            return None
        tokens = self.tokens
        return (
            tokens.input * (prices.input_price or 0) + tokens.output * (prices.output_price or 0)
        ) / 1e6

    @cached_property
    def has_replies(self) -> bool:
        return any(result.reply is not None for result in self.results)

    @cached_property
    def remarks(self) -> list[str]:
        """What the table doesn't say."""
        return list(filter(None, (*self._on_scores(), *self._on_the_run(), *self.manifest.notes)))

    def _on_scores(self) -> list[str | None]:
        figures, changes = self.overall.figures, self.judgement.changes
        sizes = [
            f"{size} {percent(f.counted.mean(sample.correct))}"
            for size, f in figures.sizes_of_change.items()
        ]
        echoes = sum(result.echo for result in self.results)
        differs = self_disagreement(self.results)
        drop = self.visible_drops.get("")
        visible = f"is {points(drop)}" if drop else "is none, for it has too few pictures"
        return [
            "Changes: " + ", ".join(f"{changes[c]:,} {c}" for c in CHANGES if changes[c])
            if changes
            else None,
            f"Accuracy by size of change: {', '.join(sizes)}" if 1 < len(sizes) <= 10 else None,
            f"The smallest drop in accuracy that this run could show {visible}"
            if self.visible_drops
            else None,
            f"{plural(echoes, 'answer')} echoed the prompt's example number" if echoes else None,
            None
            if differs is None
            else f"Asked twice, the model differs from itself {percent(differs)} of the time",
        ]

    def _on_the_run(self) -> list[str | None]:
        setup, tokens, cost = self.manifest.setup, self.tokens, self.cost
        reused = sum(result.reused for result in self.results)
        callers = sum(result.calls_made > 0 for result in self.results)
        of_it = f" ({tokens.reasoning:,} of reasoning)" if tokens.reasoning else ""
        spent = f"Tokens: {tokens.input:,} in, {tokens.output:,} out{of_it}"
        spent += "" if cost is None else f", costing {cost:,.{2 if cost >= 1 else 4}f}"
        spent += f", in {duration(self.judgement.ending.seconds)}"
        return [
            f"Tools were used on {percent(callers / len(self._scored))} of cases"
            if setup.settings.prompt == "tools" and self.has_replies
            else None,
            f"{plural(reused, 'reply', 'replies')} reused from earlier runs" if reused else None,
            "The server refused greedy decoding, so replies were sampled"
            if setup.refused
            else None,
            spent if tokens.output else None,
        ]


def urgency(result: Result) -> tuple[int, int]:
    """Sorts regressions first, and then failures with the familiar answer."""
    change = CHANGES.index(result.change) if result.change else len(CHANGES)
    return change, _FAILURES_FIRST.index(result.outcome)
