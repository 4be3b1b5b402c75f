"""Serves the review page on loopback, under an address that no other page can know."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from pydantic import TypeAdapter

from vlmbias.authoring.desks import Desk
from vlmbias.core.case import Points
from vlmbias.core.errors import CaseError, UsageError
from vlmbias.core.locks import only_writer
from vlmbias.core.threads import in_thread
from vlmbias.report.html import PAGE as REPORT_PAGE
from vlmbias.sources.image_cache import encoded
from vlmbias.sources.reviews import Review

_PAGE = Path(__file__).parent / "page"
_SHARED = (REPORT_PAGE / "theme.css", REPORT_PAGE / "dom.js")
_FILES = {path.name: path for path in (*_PAGE.iterdir(), *_SHARED)}
_GUARDS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def serve(desk: Desk, port: int, on_ready: Callable[[str], None]) -> None:
    """Until Ctrl-C."""
    token = secrets.token_urlsafe(16)
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise UsageError(f"--port {port} can't be used: {error}") from None
    with listening, only_writer(desk.reviews.path.with_name(".review.lock")):
        desk.reviews.reload()
        url = f"http://127.0.0.1:{listening.getsockname()[1]}/{token}/"
        app = _Page(desk).application(f"/{token}")
        web.run_app(app, sock=listening, print=lambda _: on_ready(url), shutdown_timeout=1)


class _Page:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def application(self, root: str) -> web.Application:
        app = web.Application(middlewares=[_guarded])
        app.router.add_get(f"{root}/tasks", self._tasks)
        app.router.add_get(f"{root}/image/{{item}}", self._image)
        app.router.add_post(f"{root}/review", self._review)
        app.router.add_post(f"{root}/undo", self._undo)
        app.router.add_get(f"{root}/{{name:.*}}", self._file)
        return app

    async def _file(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_FILES[request.match_info["name"] or "review.html"])

    async def _tasks(self, _: web.Request) -> web.Response:
        made = {item: review.model_dump() for item, review in self._desk.reviews.standing.items()}
        return web.json_response([t | {"review": made.get(t["id"])} for t in self._desk.tasks()])

    async def _image(self, request: web.Request) -> web.Response:
        corners: Points = TypeAdapter(Points).validate_json(request.query.get("corners", "[]"))
        item, twin = request.match_info["item"], "twin" in request.query

        def jpeg() -> bytes:
            pixels = self._desk.image(item, twin=twin, corners=corners)
            return encoded(pixels.convert("RGB"), "JPEG", quality=96, subsampling=0)

        body = await in_thread(jpeg)
        kept = {"Cache-Control": "private, max-age=3600"}
        return web.Response(body=body, content_type="image/jpeg", headers=kept)

    async def _review(self, request: web.Request) -> web.Response:
        review = Review.parse(await request.read(), "The decision")
        unexplained = None if review.accepted or review.reason.strip() else "Give a reason."
        if not (fault := self._desk.fault_in(review) or unexplained):
            self._desk.reviews.add(review)
        return web.json_response({"fault": fault})

    async def _undo(self, _: web.Request) -> web.Response:
        undone = self._desk.reviews.undo()
        before = undone and self._desk.reviews.standing.get(undone.item)
        return web.json_response(
            {"undone": undone and undone.model_dump(), "review": before and before.model_dump()}
        )


@web.middleware
async def _guarded(request: web.Request, handler: _Handler) -> web.StreamResponse:
    # The port isn't checked, for a tunnel from another machine may change it.
    local = request.url.host in ("127.0.0.1", "localhost")
    ours = request.headers.get("Origin") == f"http://{request.host}"
    if not local or not (ours or request.method in ("GET", "HEAD")):
        raise web.HTTPForbidden
    try:
        response = await handler(request)
    except KeyError:
        raise web.HTTPNotFound from None
    except (UsageError, CaseError, ValueError, OSError) as error:
        response = web.json_response({"fault": f"Not saved: {error}"}, status=400)
    response.headers.update(_GUARDS)
    return response
