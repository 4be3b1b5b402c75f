"""A scripted server on loopback that speaks the OpenAI and Anthropic formats."""

import asyncio
import base64
import inspect
import io
import re
import threading
from collections import Counter
from dataclasses import dataclass

from aiohttp import web
from PIL import Image


@dataclass
class Asked:
    http: web.Request
    body: dict
    nth: int = 0
    """How often this same question on this same image came before."""

    @property
    def parts(self):
        contents = (message.get("content") for message in self.body["messages"])
        return [part for content in contents if isinstance(content, list) for part in content]

    @property
    def text(self):
        return [part["text"] for part in self.parts if part["type"] == "text"][-1]

    @property
    def image_files(self):
        urls = [p["image_url"]["url"] for p in self.parts if p["type"] == "image_url"]
        urls += [p["source"]["data"] for p in self.parts if p["type"] == "image"]
        return [base64.b64decode(url.rpartition(",")[2]) for url in urls]

    @property
    def images(self):
        return [Image.open(io.BytesIO(file)) for file in self.image_files]

    @property
    def image(self):
        return self.images[-1]

    @property
    def number(self):
        """Of the case, where `Project.cases` wrote it."""
        return int(re.search(r"#(\d+)", " ".join(p.get("text", "") for p in self.parts))[1])


def completion(content, finish="stop", usage=None, **message):
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [
            {
                "index": 0,
                "finish_reason": finish,
                "message": {"role": "assistant", "content": content, **message},
            }
        ],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 10,
            "total_tokens": 110,
            **(usage or {}),
        },
    }


def tool_call(name, arguments, call_id="call-1"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return completion(None, "tool_calls", tool_calls=[call])


def failure(status, message="it broke", headers=None, **error):
    return web.json_response(
        {"error": {"message": message, **error}}, status=status, headers=headers
    )


class Server:
    """`script(asked)` gives the reply: its text, a whole body, or a response."""

    def __init__(self, port=0, ssl_context=None):
        self.script = lambda asked: "{5}"
        self.routes = {}
        self.models = [{"id": "m"}]
        self.asked = []
        self.in_flight = self.most_in_flight = 0
        self._times = Counter()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self._wait(self._listen(port, ssl_context))
        self.url = f"http{'s' * bool(ssl_context)}://127.0.0.1:{self.port}/v1"

    def close(self):
        if self._thread.is_alive():
            self._wait(self._runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    def numbers(self):
        return sorted(asked.number for asked in self.asked)

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self, port, ssl_context):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, ssl_context=ssl_context).start()
        return self._runner.addresses[0][1]

    async def _handle(self, request):
        if request.path in self.routes:
            return await self.routes[request.path](request)
        if request.path.endswith("/models"):
            return web.json_response({"data": self.models})
        if request.method != "POST":
            return failure(404, "no such path")
        asked = Asked(request, await request.json())
        key = repr(asked.body["messages"])
        asked.nth, self._times[key] = self._times[key], self._times[key] + 1
        self.asked.append(asked)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.script(asked)
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.in_flight -= 1
        reply = completion(reply) if isinstance(reply, str) else reply
        return web.json_response(reply) if type(reply) is dict else reply
