"""Every other command, and the report's opening in Chromium, on 3,000 and on 30,000 cases."""

import shutil
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from rig import WORK, cases_file, ours, slot_server, timed, vlmbias

SIZES = (3_000, 30_000)


def opening(report: Path) -> float:
    """Until the first card can be seen."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times = []
        for _ in range(7):
            page, started = browser.new_page(), time.perf_counter()
            page.goto(report.as_uri(), wait_until="commit")
            page.wait_for_function("document.querySelector('.card')", polling=5)
            times.append(time.perf_counter() - started)
            page.close()
    return median(times)


def doors(size: int, url: str) -> dict[str, float]:
    shutil.rmtree(WORK / "scratch", ignore_errors=True)
    cases = cases_file(size)

    def run(*more: object, requests: int = size) -> float:
        return timed(ours(cases, url, *more), url, requests).seconds

    run("--report-dir", "first")
    return {
        "A run": run("--report-dir", "run"),
        "One case, by `--case-id`": run("--case-id", "case-7", requests=1),
        "One case, by `-k`": run("-k", "case-2999]", requests=1),
        "`--collect-only`": run("--collect-only", "-q", requests=0),
        "`--snapshot-update`": run("--snapshot-update", "--baseline", "b"),
        "A run against a baseline": run("--baseline", "b"),
        "`--resume` with nothing lacking": run("--resume", "--report-dir", "run", requests=0),
        "`vlmbias diff`": timed(vlmbias("diff", "b", "run")).seconds,
        "`vlmbias report`": timed(vlmbias("report", "run")).seconds,
        "Opening the report": opening(WORK / "scratch/run/report.html"),
    }


def main() -> None:
    with slot_server() as url:
        small, large = (doors(size, url) for size in SIZES)
    print("| what | 3,000 cases | 30,000 cases | ratio |\n|---|--:|--:|--:|")
    for name, seconds in small.items():
        print(f"| {name} | {seconds:.2f} s | {large[name]:.2f} s | {large[name] / seconds:.1f} |")
    shutil.rmtree(WORK / "cache")
    print("\n| what | time |\n|---|--:|")
    for name, arguments in {
        "`vlmbias --help`": ["--help"],
        "`vlmbias run --help`": ["run", "--help"],
        "`vlmbias generate`, cold cache": ["generate", "--out", "cold"],
        "`vlmbias generate`, again": ["generate", "--out", "warm"],
    }.items():
        print(f"| {name} | {timed(vlmbias(*arguments)).seconds:.2f} s |")


if __name__ == "__main__":
    main()
