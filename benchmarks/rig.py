"""What the benchmarks share: their cases, the scripted server, the contenders and the stopwatch."""

import json
import os
import random
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from PIL import Image

HERE = Path(__file__).parent
WORK = HERE.parent / ".bench"
"""`make bench` installs each contender here, in an environment of its own."""
ROWS = 2784
_IMAGES, _WIDTHS = 1392, (384, 768, 1152)
_NOISE_SIDE = 290
_INSTRUCTION = "Answer with a number in curly brackets."
_INSPECT_TUNED = (
    "--max-connections 128 --display none --no-log-images --no-log-realtime --no-log-model-api "
    "--no-score-display --ctl-server false --log-buffer 1000"
)


def cases_file(rows: int = ROWS) -> Path:
    """Two questions on each image, of about 270 kB, as in the official `main` split."""
    folder = WORK / "cases"
    (folder / "images").mkdir(parents=True, exist_ok=True)
    lines = []
    for row in range(rows):
        number = row // 2 % _IMAGES
        if not (image := folder / f"images/{number}.png").exists():
            _picture(number).save(image, compress_level=1)
        line = {
            "id": f"case-{row}",
            "image": f"images/{number}.png",
            "picture": f"picture-{number // 3}",
            "domain": f"domain-{number // 3 % 7}",
            "question": f"How many things are there in picture {row}? {_INSTRUCTION}",
        }
        lines.append(json.dumps(line | {"answer": 5, "bias": 4}) + "\n")
    (path := folder / f"{rows}.jsonl").write_text("".join(lines))
    return path


def _picture(number: int) -> Image.Image:
    rng, width = random.Random(number), _WIDTHS[number % 3]
    image = Image.new("RGB", (width, width * 4 // 5), tuple(rng.randbytes(3)))
    image.paste(Image.frombytes("RGB", (_NOISE_SIDE,) * 2, rng.randbytes(3 * _NOISE_SIDE**2)))
    return image


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(url: str) -> dict:
    with urllib.request.urlopen(url) as response:
        return json.load(response)


@contextmanager
def serving(command: Sequence[object], port: int) -> Iterator[str]:
    quiet = subprocess.DEVNULL
    server = subprocess.Popen([*map(str, command)], stdout=quiet, stderr=quiet)
    try:
        while server.poll() is None:
            with suppress(OSError):
                fetch(f"http://127.0.0.1:{port}/v1/models")
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def slot_server(slots: int = 64, latency: float = 0.0):
    port = free_port()
    return serving([sys.executable, HERE / "slot_server.py", port, slots, latency], port)


def vlmbias(*arguments: object) -> list[object]:
    return [WORK / "vlmbias/bin/vlmbias", *arguments]


def ours(cases: object, url: str, *more: object, model: str = "m") -> list[object]:
    return vlmbias("run", "--model", model, "--endpoint", url, "--cases", cases, *more)


def inspect(cases: Path, url: str, *more: object, model: str = "m") -> list[object]:
    task = os.path.relpath(HERE / "peers/inspect_task.py", WORK / "scratch")
    served = ("--model", f"openai-api/bench/{model}", "--model-base-url", url)
    program = WORK / "inspect/bin/inspect"
    return [program, "eval", task, "-T", f"cases={cases}", *served, *_INSPECT_TUNED.split(), *more]


def floor(cases: Path, url: str) -> list[object]:
    return [WORK / "vlmbias/bin/python", HERE / "peers/floor.py", cases, url]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    to_first_request: float | None


def timed(command: Sequence[object], url: str | None = None, requests: int | None = None) -> Timing:
    """A whole command. Its requests are counted at the server: Inspect exits 0 when it fails."""
    (scratch := WORK / "scratch").mkdir(exist_ok=True)
    env = os.environ | {"BENCH_API_KEY": "none", "VLMBIAS_CACHE": str(WORK / "cache")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    peak, started = 0, time.time()
    with (WORK / "last.log").open("w") as log:
        process = psutil.Popen([*map(str, command)], cwd=scratch, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(True)))
                )
                process.wait(0.1)
    seconds = time.time() - started
    seen = fetch(url.replace("/v1", "/tally")) if url else {"requests": None, "first": None}
    if process.returncode not in (0, 1) or seen["requests"] != requests:
        sys.exit(f"exit {process.returncode} after {seen['requests']} requests: see {log.name}")
    return Timing(seconds, peak / 2**20, seen["first"] and seen["first"] - started)
