"""The model's own time, on the smoke cases: against a plain loop, and on vLLM against Inspect."""

import argparse
import json
import shutil
import sys
import urllib.request
from pathlib import Path

from rig import HERE, WORK, free_port, inspect, ours, serving, timed, vlmbias

MODEL, MAX_TOKENS = "HuggingFaceTB/SmolVLM-256M-Instruct", 32
SCRATCH = WORK / "scratch"


def smoke_pack(images: int) -> Path:
    timed(vlmbias("generate", "--cases", "smoke", "--out", "smoke"))
    rows = (SCRATCH / "smoke/cases.jsonl").read_text().splitlines(keepends=True)
    (cases := SCRATCH / "smoke/some.jsonl").write_text("".join(rows[: 3 * images]))
    return cases


def row(what: str, own: float, other: float, whose: str) -> None:
    print(f"| {what} | {own:.1f} s | {whose}, {other:.1f} s | {own / other:.2f} |", flush=True)


def in_process(cases: Path, size: int) -> None:
    options = f"--backend transformers --image-size {size} --max-tokens {MAX_TOKENS}".split()
    command = [sys.executable, "-m", "vlmbias", "run", "--model", MODEL, "--cases", cases, *options]
    own = timed([*command, "--no-reuse", "--report-dir", "run"]).seconds
    loop = [sys.executable, HERE / "peers/plain_loop.py", cases, MODEL, size, MAX_TOKENS, "loop"]
    other = timed(loop).seconds
    replies = json.loads((SCRATCH / "loop").read_text())
    results = map(json.loads, (SCRATCH / "run/results.jsonl").read_text().splitlines())
    same = sum(result["reply"].strip() == replies[result["id"]].strip() for result in results)
    row(f"transformers, {same} of {len(replies)} replies the same", own, other, "a plain loop")
    row("The same with every reply reused", timed(command).seconds, other, "a plain loop")


def on_vllm(cases: Path, size: int, vllm: str) -> None:
    flags = ["--dtype=bfloat16", "--max-model-len=2048", "--enforce-eager", "--host=127.0.0.1"]
    flags += ["--mm-processor-kwargs", json.dumps({"size": {"longest_edge": size}})]
    seconds = []
    for contender, more in ((ours, []), (inspect, ["--temperature", "0"])):
        # A server for each, so that both begin with a cold prefix cache.
        port = free_port()
        with serving([vllm, "serve", MODEL, *flags, "--port", port], port) as url:
            command = contender(cases, url, "--max-tokens", MAX_TOKENS, *more, model=MODEL)
            seconds.append(timed(command).seconds)
            _require_all_answered(url, len(cases.read_text().splitlines()))
    row("vLLM", *seconds, "Inspect")


def _require_all_answered(url: str, rows: int) -> None:
    with urllib.request.urlopen(url.replace("/v1", "/metrics")) as metrics:
        lines = [line for line in metrics if line.startswith(b"vllm:request_success_total")]
    if (answered := sum(float(line.split()[-1]) for line in lines)) != rows:
        sys.exit(f"the server answered {answered:.0f} of {rows} rows: see {WORK / 'last.log'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vllm", metavar="COMMAND", help="Measure on this vLLM, not in-process")
    parser.add_argument("--image-size", type=int, default=512)
    parser.add_argument("--images", type=int, default=28, help="Each has three questions")
    typed = parser.parse_args()
    shutil.rmtree(SCRATCH, ignore_errors=True)
    cases = smoke_pack(typed.images)
    print("| what | vlmbias | beside | ratio |\n|---|--:|---|--:|")
    if typed.vllm:
        on_vllm(cases, typed.image_size, typed.vllm)
    else:
        in_process(cases, typed.image_size)


if __name__ == "__main__":
    main()
