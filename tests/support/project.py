"""A user's folder, and our commands run in it as real processes."""

import csv
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

REPOSITORY = Path(__file__).parents[2]


@dataclass
class Ran:
    code: int
    out: str
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def results(self):
        lines = (self.folder / "results.jsonl").read_bytes().splitlines()
        return {result["id"]: result for result in map(json.loads, lines)}

    @property
    def outcomes(self):
        return {name: result["outcome"] for name, result in self.results.items()}

    @property
    def junit(self):
        return ElementTree.parse(self.folder / "junit.xml").getroot()

    def says(self, verdict, code):
        """Every view gives this verdict. Returns its reason."""
        assert self.code == code, self.out
        summary = self.summary
        assert (summary["verdict"], summary["exit_code"]) == (verdict, code), self.out
        assert f"{verdict.upper()}: {summary['reason']}" in self.out
        assert f'<b id="verdict">{verdict}</b>' in (self.folder / "report.html").read_text()
        assert (self.folder / "summary.md").read_text().startswith(f"## vlmbias: {verdict}\n")
        red = self.junit.findall(".//failure") + self.junit.findall(".//error")
        assert bool(red) == bool(code)
        return summary["reason"]

    def refused(self, *causes):
        assert self.code == 4, self.out
        assert "Traceback" not in self.out
        for cause in causes:
            assert cause in self.out, self.out


class Project:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        folder.mkdir(exist_ok=True)
        theirs = (
            "PYTHONDONTWRITEBYTECODE",
            "PYTEST_",
            "VLMBIAS_API",
            "OPENAI_",
            "ANTHROPIC_",
            "GEMINI_",
            "OLLAMA_",
            "GOOGLE_",
        )
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}

    def image(self, name, number):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (32, 24), (number % 256, number // 256, 90)).save(path)
        return name

    def cases(self, count=4, name="cases.csv", **columns):
        """Case `cN` asks about "#N", on a picture of its own. A column may be a function of N."""
        columns = {
            "id": lambda n: f"c{n}",
            "image": lambda n: self.image(f"images/{n}.png", n),
            "question": lambda n: f"How many legs has #{n}?",
            "answer": 5,
            "bias": 4,
        } | columns
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(columns)
            for n in range(count):
                writer.writerow(cell(n) if callable(cell) else cell for cell in columns.values())
        return name

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def start(self, *arguments, module="vlmbias", cwd=None):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def wait(self, process, folder=None, timeout=600):
        try:
            out, _ = process.communicate(timeout=timeout)
        finally:
            process.kill()
        return Ran(process.returncode, out, (self.folder / (folder or "reports/latest")).resolve())

    def vlmbias(self, *arguments):
        given = (
            arguments[arguments.index("--report-dir") + 1] if "--report-dir" in arguments else None
        )
        return self.wait(self.start(*arguments), given)

    def run_arguments(self, *arguments):
        model = () if "--model" in arguments else ("--model", "m", "--endpoint", self.server.url)
        cases = () if "--cases" in arguments else ("--cases", "cases.csv")
        return "run", *model, *cases, *arguments

    def run(self, *arguments):
        """On the scripted server and cases.csv, unless the arguments name others."""
        self.server.asked.clear()
        return self.vlmbias(*self.run_arguments(*arguments))

    def answer(self, answers):
        """`answers(N)` is the number that the server gives for case N."""
        self.server.script = lambda asked: f"{{{answers(asked.number)}}}"

    def all_written(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it didn't happen in time"
        time.sleep(0.02)
