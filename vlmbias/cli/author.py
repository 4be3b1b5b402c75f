"""`vlmbias author`: each step from a topic to a pack of photographs."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from vlmbias.cli.command import Command, add_command, say
from vlmbias.core.errors import UsageError, causes
from vlmbias.core.options import ImageModelOptions, ModelOptions, OptionGroup, RunOptions
from vlmbias.core.text import plural, slug
from vlmbias.plugin.arguments import parse_options

if TYPE_CHECKING:
    from vlmbias.authoring.workspace import Workspace

_UNUSED = ("resume", "no_reuse", "prompt", "repeat", "image_size")


def add_all(subparsers: Any) -> None:
    about = "Make new photographic cases, with a person reviewing each"
    author = subparsers.add_parser("author", help=about, description=about)
    steps = author.add_subparsers(required=True, metavar="STEP")

    def step(command: Command, *groups: type[OptionGroup]) -> ArgumentParser:
        parser = add_command(steps, command, *groups, without=_UNUSED)
        parser.add_argument("folder", type=Path, metavar="DIR", help="The folder to work in")
        return parser

    proposing = step(propose, ModelOptions, RunOptions).add_argument
    proposing("--topic", required=True, metavar="TEXT")
    proposing("--count", type=int, default=10, metavar="N", help="Subjects in all. Default: 10")
    step(make, ImageModelOptions, RunOptions)
    adding = step(add).add_argument
    adding("--subject", required=True, metavar="NAME", help="As in DIR/subjects.toml")
    adding("--original", type=Path, metavar="FILE", help="The subject as it usually is")
    adding("--changed", type=Path, nargs="+", action="extend", default=[], metavar="FILE")
    placing = step(place).add_argument
    placing("photos", type=Path, nargs="+", metavar="PHOTO")
    placing("--mark", required=True, help="audi, mercedes, maserati, adidas or nike")
    placing("--count", type=int, required=True, metavar="N", help="Of its rings, stripes or such")
    placing("--colour", default="white", help="Of a shoe's mark. Default: white")
    placing("--plate", metavar="COLOUR", help="A backing that hides the photograph's own logo")
    step(review).add_argument("--port", type=int, default=0, help="Default: a free one")
    exporting = step(export).add_argument
    exporting("--out", type=Path, required=True, metavar="PACK")
    exporting("--domain", metavar="NAME", help="Default: the folder's name")


def propose(typed: Namespace) -> int:
    """Have a language model list subjects, in DIR/subjects.toml"""
    from vlmbias.authoring.propose import propose as ask
    from vlmbias.authoring.subjects import MOST_SUBJECTS

    options, workspace = parse_options(typed, ModelOptions), _workspace(typed)
    if not options.model or not 1 <= typed.count <= MOST_SUBJECTS:
        raise UsageError(f"pass --model, and a --count from 1 to {MOST_SUBJECTS:,}")
    with workspace.spending():
        ask(workspace, typed.topic, typed.count, options, say, dry_run=_is_dry(typed))
    return 0


def make(typed: Namespace) -> int:
    """Have an image model draw each original, and edit it into candidates"""
    from vlmbias.authoring.make import Making

    workspace = _workspace(typed)
    making = Making(workspace, parse_options(typed, ImageModelOptions), say)
    with workspace.spending():
        say(making.announcement())
        if not _is_dry(typed):
            making.run()
            say(f"Next: vlmbias author review {typed.folder}")
    return 0


def add(typed: Namespace) -> int:
    """Bring your own photographs: an original, changed ones, or both"""
    from vlmbias.authoring.photos import add_photos

    added = add_photos(_workspace(typed), typed.subject, typed.original, typed.changed)
    say(f"Added {plural(len(added), 'picture')}. Next: vlmbias author review {typed.folder}")
    return 0


def place(typed: Namespace) -> int:
    """Set a drawn, changed logo on photographs; its corners are dragged in the review"""
    from vlmbias.authoring.photos import add_placements
    from vlmbias.authoring.placing import Mark

    try:
        brand = typed.mark.lower()
        mark = Mark(brand=brand, count=typed.count, colour=typed.colour, plate=typed.plate)
    except ValidationError as error:
        raise UsageError(causes(error)[0][1]) from None
    added = add_placements(_workspace(typed), mark, typed.photos)
    say(f"Added {plural(len(added), 'picture')}. Next: vlmbias author review {typed.folder}")
    return 0


def review(typed: Namespace) -> int:
    """Review the pictures in a local page. DIR may also be a pack, or a file of cases"""
    from vlmbias.authoring.desks import open_desk
    from vlmbias.authoring.review_server import serve

    desk = open_desk(typed.folder)
    saved = f"Each decision is saved at once in {desk.reviews.path}. Ctrl-C stops."
    serve(desk, typed.port, lambda url: say(f"Open {url}\n{saved}"))
    return 0


def export(typed: Namespace) -> int:
    """Write the accepted pictures as a pack for --cases"""
    from vlmbias.authoring.export import export as write

    domain = slug(typed.domain or typed.folder.resolve().name) or "custom"
    for line in write(_workspace(typed), typed.out, domain):
        say(line)
    return 0


def _workspace(typed: Namespace) -> Workspace:
    from vlmbias.authoring.workspace import Workspace

    return Workspace(typed.folder)


def _is_dry(typed: Namespace) -> bool:
    return parse_options(typed, RunOptions).dry_run
