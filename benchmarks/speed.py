"""The whole command, with all its reports, beside tuned Inspect and a bare aiohttp loop."""

import argparse
import shutil
import sys
from collections import defaultdict
from statistics import median

from rig import ROWS, WORK, Timing, cases_file, floor, inspect, ours, slot_server, timed

SLOTS, LATENCY = 64, 0.5
IDEAL = ROWS / SLOTS * LATENCY


def one_round(record: dict[str, list[Timing]]) -> None:
    cases, many = cases_file(), cases_file(10 * ROWS)

    def run(name: str, command: list[object], url: str, requests: int = ROWS) -> None:
        record[name].append(timed(command, url, requests))
        print(name, record[name][-1], file=sys.stderr)
        shutil.rmtree(WORK / "scratch")

    with slot_server() as url:
        shutil.rmtree(WORK / "cache", ignore_errors=True)
        run("cold", ours(cases, url, "-n", "auto"), url)
        run("auto", ours(cases, url, "-n", "auto"), url)
        run("inspect", inspect(cases, url), url)
        run("floor", floor(cases, url), url)
        run("n0", ours(cases, url, "-n", "0"), url)
        run("n2", ours(cases, url, "-n", "2"), url)
        run("tenfold", ours(many, url, "-n", "auto"), url, 10 * ROWS)
    with slot_server(SLOTS, LATENCY) as url:
        run("slow", ours(cases, url, "-n", "auto"), url)
        run("slow inspect", inspect(cases, url), url)
        run("slow floor", floor(cases, url), url)
        run("slow n2", ours(cases, url, "-n", "2"), url)
        run("slow n16", ours(cases, url, "-n", "16"), url)
        shutil.rmtree(WORK / "cache")
        run("slow cold", ours(cases, url, "-n", "auto"), url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    record: dict[str, list[Timing]] = defaultdict(list)
    for _ in range(parser.parse_args().rounds):
        one_round(record)

    def of(name: str, figure: str = "seconds") -> float:
        return median(getattr(timing, figure) for timing in record[name])

    def row(what: str, own: float, other: float, whose: str, unit: str = "s") -> None:
        digits = 0 if unit == "MB" else 2
        mine, theirs = (f"{figure:.{digits}f} {unit}" for figure in (own, other))
        print(f"| {what} | {mine} | {whose}, {theirs} | {own / other:.2f} |")

    print("| what | vlmbias | beside | ratio |\n|---|--:|---|--:|")
    row("No latency, `-n auto`", of("auto"), of("inspect"), "Inspect")
    row("No latency, `-n 0`", of("n0"), of("inspect"), "Inspect")
    row("No latency, `-n 2`", of("n2"), of("inspect"), "Inspect")
    row("No latency, cold cache", of("cold"), of("inspect"), "Inspect")
    row("No latency", of("auto"), of("floor"), "a bare aiohttp loop")
    row("Slow server", of("slow"), IDEAL, "the ideal")
    row("Slow server, cold cache", of("slow cold"), IDEAL, "the ideal")
    row("Slow server", of("slow"), of("slow inspect"), "Inspect")
    row("Slow server", of("slow"), of("slow floor"), "a bare aiohttp loop")
    row("Slow server, `-n 16`", of("slow n16"), of("slow n2"), "`-n 2`")
    first = "to_first_request"
    row("Start to first request", of("auto", first), of("inspect", first), "Inspect")
    row("Peak memory", of("slow", "megabytes"), of("slow inspect", "megabytes"), "Inspect", "MB")
    row("Ten times the cases", of("tenfold"), of("auto"), "2,784 cases")


if __name__ == "__main__":
    main()
