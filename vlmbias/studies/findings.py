"""What a study or the probe found, in the terminal and in its files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from vlmbias.core.base import FORMAT
from vlmbias.core.files import write_atomically
from vlmbias.report import html, markdown
from vlmbias.report.report import Report
from vlmbias.report.table import Table
from vlmbias.report.terminal import Screen
from vlmbias.studies.folder import Purpose


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    table: Table
    notes: Sequence[str]
    figures: Mapping[str, Any]
    plot: Callable[[], bytes]


@dataclass(frozen=True)
class Findings:
    purpose: Purpose
    sections: Sequence[Section]
    arms: Mapping[str, Report]
    skipped: Mapping[str, str]
    unasked: Sequence[str] = ()

    @cached_property
    def problems(self) -> list[str]:
        """Why the figures can't be relied on."""
        judgements = {name: report.judgement for name, report in self.arms.items()}
        found = [f"{n}: {j.sentence}" for n, j in judgements.items() if j.verdict == "incomplete"]
        if self.unasked:
            found.append(f"Not asked: {', '.join(self.unasked)}. Pass --resume.")
        return found or ([] if self.sections else ["Nothing could be compared."])

    @property
    def status(self) -> str:
        return "incomplete" if self.problems else "complete"

    @property
    def exit_code(self) -> int:
        interrupted = any(report.judgement.ending.interrupted for report in self.arms.values())
        return 2 if interrupted else 3 if self.problems else 0

    @property
    def heading(self) -> str:
        purpose = self.purpose
        return f"{purpose.study}: {', '.join(purpose.models)}, on {', '.join(purpose.cases)}"

    @property
    def caveats(self) -> list[str]:
        return [*self.problems, *(f"Skipped {name}: {why}" for name, why in self.skipped.items())]

    def write(self, folder: Path) -> None:
        for section in self.sections:
            write_atomically(folder / f"{section.name}.png", section.plot())
        html.copy_assets(folder)
        body = html.templates().get_template("findings.html").render(findings=self)
        write_atomically(folder / "report.html", html.page(self.heading, body))
        write_atomically(folder / "summary.md", self.as_markdown())
        write_atomically(folder / "summary.json", self.as_json())

    def show(self, screen: Screen, folder: Path) -> None:
        for section in self.sections:
            screen.say()
            screen.say((section.title, "bold"))
            screen.table(section.table)
            for note in section.notes:
                screen.say((note, "dim"))
        screen.say()
        for caveat in self.caveats:
            screen.say((caveat, "yellow"))
        screen.say((f"{self.status.upper()}: ", "bold"), self.heading)
        screen.say(f"Report: {folder / 'report.html'}")

    def as_markdown(self) -> str:
        blocks = [f"## vlmbias {markdown.text(self.heading)} ({self.status})"]
        blocks.append("\n".join(f"- {markdown.text(caveat)}" for caveat in self.caveats))
        for section in self.sections:
            blocks += [f"### {markdown.text(section.title)}", markdown.grid(section.table)]
            blocks += [markdown.text(" ".join(section.notes)), f"![]({section.name}.png)"]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def as_json(self) -> bytes:
        summary = self.purpose.model_dump() | {
            "format": FORMAT,
            "status": self.status,
            "exit_code": self.exit_code,
            "problems": self.problems,
            "skipped": self.skipped,
            "findings": {section.name: section.figures for section in self.sections},
            "arms": {name: arm.manifest.setup.model_dump() for name, arm in self.arms.items()},
        }
        return orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
