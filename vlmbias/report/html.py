"""The HTML report: a first screen that needs no script, and a gallery that loads as it is used."""

import shutil
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import orjson

from vlmbias.core import text
from vlmbias.core.files import write_atomically
from vlmbias.gate import sample
from vlmbias.report import insight, paper, table
from vlmbias.report.gallery import Gallery
from vlmbias.report.images import ImageShelf
from vlmbias.report.report import Report

PAGE = Path(__file__).parent / "page"
ASSETS = "assets"


def write(report: Report, folder: Path) -> None:
    assets = folder / ASSETS
    copy_assets(folder)
    for old in assets.glob("cards-*.js"):
        old.unlink()
    shelf = ImageShelf(
        folder, report.folders, closed=report.manifest.report.report_images == "none"
    )
    gallery = Gallery(report, shelf)
    write_atomically(assets / "index.js", _script("vlmbias.index", gallery.index()))
    for number, cards in enumerate(gallery.chunks()):
        write_atomically(assets / f"cards-{number}.js", _script(f"vlmbias.chunks[{number}]", cards))
    shelf.drop_the_rest()
    write_atomically(folder / "report.html", page(title(report), fragment(report)))


def copy_assets(folder: Path) -> None:
    (folder / ASSETS).mkdir(parents=True, exist_ok=True)
    for asset in (*PAGE.glob("*.css"), *PAGE.glob("*.js")):
        shutil.copyfile(asset, folder / ASSETS / asset.name)


def page(heading: str, body: str) -> str:
    return templates().get_template("page.html").render(title=heading, body=body)


def title(report: Report) -> str:
    return f"{report.judgement.verdict}: {report.manifest.setup.model}"


def fragment(report: Report) -> str:
    """The whole report, to stand in a page of ours or of pytest-html's."""
    if "fragment" not in report.rendered:
        report.rendered["fragment"] = (
            templates().get_template("report.html").render(_context(report))
        )
    return report.rendered["fragment"]


def _context(report: Report) -> dict[str, Any]:
    results, started = report.overall.figures.results, report.manifest.started
    twins = insight.twins(report.results)
    counted = report.overall.figures.counted.results
    widths = sample.grouped((r for r in counted if r.wording), lambda result: result.width)
    questions = sample.grouped((r for r in results if not r.control), lambda r: r.wording or r.kind)
    return {
        "report": report,
        "judgement": report.judgement,
        "setup": report.manifest.setup,
        "baseline": report.judgement.rules.baseline,
        "started": time.strftime("%d %b %Y, %H:%M %Z", time.localtime(started)) if started else "",
        "pictures": len({(result.source, result.picture) for result in report.results}),
        "paper": paper
        if results and all(r.source.startswith("official") for r in results)
        else None,
        "causes": Counter(
            filter(None, (insight.cause(r, twins.get(r.id)) for r in report.results))
        ),
        "spreads": insight.spreads([result for result in results if result.kind == "count"]),
        "breakdowns": {
            "size of change": {
                k: f.counted for k, f in report.overall.figures.sizes_of_change.items()
            },
            "width": {f"{width} px": sample.Sample(widths[width]) for width in sorted(widths)},
            "question": {
                name.upper(): sample.Sample(questions[name]) for name in sorted(questions)
            },
            "condition": {
                row.name: row.figures.counted for row in report.conditions if row.figures.counted
            },
        },
    }


def _script(name: str, data: object) -> bytes:
    # A page opened from disk may run a script beside it, but not fetch a file. As a string,
    # JSON also parses faster than the same data as code.
    return b"%b = JSON.parse(%b);\n" % (name.encode(), orjson.dumps(orjson.dumps(data).decode()))


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": text.percent,
        "plural": text.plural,
        "value": table.value,
        "span": table.span,
        "signed": table.signed,
    }
    environment.globals |= {"insight": insight, "sample": sample}
    return environment
