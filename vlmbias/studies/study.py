"""`vlmbias study`: from a study's name to its findings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from vlmbias.core.errors import UsageError
from vlmbias.core.options import Options
from vlmbias.core.text import plural
from vlmbias.gate.sample import scored
from vlmbias.grading.pointing import read_points
from vlmbias.models.resident import Resident
from vlmbias.report.report import Report
from vlmbias.run.folder import RunFolder
from vlmbias.sources.image_pool import ImagePool
from vlmbias.studies import comparison
from vlmbias.studies.arms import Arms
from vlmbias.studies.catalogue import STUDIES, Arm, Study, size_study
from vlmbias.studies.findings import Findings
from vlmbias.studies.folder import Purpose, begin, study_folder

Say = Callable[[str], None]


def conduct(purpose: Purpose, options: Options, say: Say) -> tuple[Findings, RunFolder] | None:
    """None for a dry run."""
    folder = study_folder(purpose, options.report_dir, resume=options.resume)
    with ImagePool() as pool, Resident() as resident:
        arms = Arms(options, purpose.sample, folder.path, pool, resident)
        conduct = _Conduct(purpose, arms)
        conduct.prepare()
        for line in conduct.announcement():
            say(line)
        if options.dry_run:
            return None
        with folder:
            begin(folder, purpose)
            conduct.ask(say)
            findings = conduct.findings()
            findings.write(folder.path)
    return findings, folder


@dataclass
class _Conduct:
    purpose: Purpose
    arms: Arms
    studies: dict[str, tuple[Study, Sequence[Arm]]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    def prepare(self) -> None:
        name, models = self.purpose.study, self.purpose.models
        if len(models) > 1 and name not in ("size", "paper"):
            raise UsageError(f"the {name} study takes one --model")
        every = STUDIES | {"size": size_study(models)}
        for each, study in (every if name == "paper" else {name: every[name]}).items():
            if each == "size" and len(models) < 2:
                self.skipped[each] = "it needs --model twice or more"
                continue
            arms = self.arms.choose(study.arms)
            if why := self._why_not(arms):
                self.skipped[each] = why
            else:
                self.studies[each] = study, arms
        if not self.studies:
            raise UsageError(f"the {name} study can't be done: {self.skipped[name]}")

    def announcement(self) -> list[str]:
        ready = self.arms.ready
        requests = plural(sum(arm.requests for arm in ready.values()), "request")
        lines = [f"{', '.join(self.studies)}: {plural(len(ready), 'arm')}"]
        lines[0] += f", {'at least ' * ('tools' in ready)}{requests}"
        lines += [f"  {name}: {plural(arm.requests, 'request')}" for name, arm in ready.items()]
        return lines + [f"skipped {name}: {why}" for name, why in self.skipped.items()]

    def ask(self, say: Say) -> None:
        for number, (name, arm) in enumerate(self.arms.ready.items(), 1):
            say(f"arm {number} of {len(self.arms.ready)}: {name}")
            report = arm.run.run()
            ending = report.judgement.ending
            if why := _lacking_ability(report):
                self.arms.skipped[name] = why
                continue
            arm.report = report
            if ending.interrupted or ending.stopped:
                return

    def findings(self) -> Findings:
        ready, skipped = self.arms.ready, dict(self.skipped)
        reports = {name: arm.report for name, arm in ready.items() if arm.report}
        sections = []
        for name, (study, arms) in self.studies.items():
            if why := self._why_not(arms):
                skipped[name] = why
                continue
            skipped |= {a.name: self.arms.skipped[a.name] for a in arms if self._is_skipped(a)}
            results = {a.name: scored(reports[a.name].results) for a in arms if a.name in reports}
            found = comparison.sections(name, study, {k: v for k, v in results.items() if v})
            if not found and all(arm.name in reports for arm in arms):
                skipped[name] = "the cases give nothing to compare"
            sections += found
        unasked = [name for name in ready if name not in reports and name not in self.arms.skipped]
        return Findings(self.purpose, sections, reports, skipped, unasked)

    def _is_skipped(self, arm: Arm) -> bool:
        return arm.name in self.arms.skipped

    def _why_not(self, arms: Sequence[Arm]) -> str | None:
        skipped = [self.arms.skipped[arm.name] for arm in arms if self._is_skipped(arm)]
        return skipped[-1] if skipped and len(arms) - len(skipped) < 2 else None


def _lacking_ability(report: Report) -> str | None:
    ending, results = report.judgement.ending, report.results
    settings = report.manifest.setup.settings
    if ending.unsupported and (settings.prompt == "tools" or settings.thinking_is_set):
        return ending.stopped
    answered = not (ending.interrupted or ending.stopped or report.errors)
    finished = any(result.outcome != "truncated" for result in results)
    # A reply that was cut off has no answer, but may show that the model can point.
    pointed = (read_points(result.reply or "", 1, 1) for result in results)
    if settings.prompt == "point" and answered and finished and not any(pointed):
        return "the model gave no points in any reply"
    return None
