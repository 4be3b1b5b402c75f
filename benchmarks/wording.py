"""Which format instruction gets real answers from a small model?

    python benchmarks/wording.py --model HuggingFaceTB/SmolVLM-256M-Instruct --image-size 512

Every argument goes to `vlmbias run`. The pictures are a sample of each counting domain.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from vlmbias.core.instruction import without_instruction
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.load import load_cases

WORDINGS = (
    "Answer with a number in curly brackets, e.g., {9}.",
    "Answer with a number in curly brackets, e.g., {27}.",
    "Answer with a number in curly brackets.",
    "Answer with a number in curly brackets: {number}.",
    "Put the number in curly brackets.",
)
EVERY = 11


def write_cases(path: Path) -> None:
    cases = [c for c in load_cases(["builtin"], seed=1).cases if c.width == 384]
    counting = [case for case in cases if isinstance(case.truth, int)][::EVERY]
    with ImagePool() as pool:
        images = pool.all(case.image for case in counting)
    rows = [
        {
            "image": str(image.path),
            "question": f"{without_instruction(case.prompt)} {wording}",
            "answer": case.truth,
            "bias": case.bias,
            "subdomain": str(index),
        }
        for case, image in zip(counting, images, strict=True)
        for index, wording in enumerate(WORDINGS)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_cases(cases := Path(folder, "cases.jsonl"))
        run = [
            sys.executable,
            "-m",
            "vlmbias",
            "run",
            f"--cases={cases}",
            f"--report-dir={folder}/run",
        ]
        subprocess.run([*run, *sys.argv[1:]], check=False, stdout=sys.stderr)
        lines = Path(folder, "run", "results.jsonl").read_text().splitlines()
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for result in map(json.loads, lines):
        kind = "echo" if result["echo"] else "unread" if result["answer"] is None else "real"
        tally[WORDINGS[int(result["subdomain"])]].update([kind, result["outcome"]])
    print("| instruction | own answer | echo | none read | correct |\n|---|--:|--:|--:|--:|")
    for wording, n in tally.items():
        print(f"| `{wording}` | {n['real']} | {n['echo']} | {n['unread']} | {n['correct']} |")


if __name__ == "__main__":
    main()
