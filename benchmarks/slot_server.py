"""A scripted server with a number of slots and a fixed latency: PORT SLOTS SECONDS.

It doesn't parse requests, so that it takes as little as it can of the cores that it shares.
"""

import asyncio
import json
import sys
import time

from aiohttp import web

port, slots, latency = int(sys.argv[1]), asyncio.Semaphore(int(sys.argv[2])), float(sys.argv[3])
arrivals: list[float] = []


def completion(text: str) -> bytes:
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    usage = {"prompt_tokens": 900, "completion_tokens": 12, "total_tokens": 912}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "usage": usage}
    return json.dumps(body | {"choices": [choice]}).encode()


# As from a real model, most answers are the familiar one.
REPLIES = [completion(f"I count {{{answer}}} of them.") for answer in (4, 4, 4, 5, 4, 3)]


async def chat(request: web.Request) -> web.Response:
    async for _ in request.content.iter_any():
        pass
    reply = REPLIES[len(arrivals) % len(REPLIES)]
    arrivals.append(time.time())
    if latency:
        async with slots:
            await asyncio.sleep(latency)
    return web.Response(body=reply, content_type="application/json")


async def models(_: web.Request) -> web.Response:
    return web.json_response({"data": [{"id": "m"}]})


async def tally(_: web.Request) -> web.Response:
    seen = {"requests": len(arrivals), "first": min(arrivals, default=None)}
    arrivals.clear()
    return web.json_response(seen)


app = web.Application()
app.add_routes([web.post("/v1/chat/completions", chat), web.get("/v1/models", models)])
app.add_routes([web.get("/tally", tally)])
web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, backlog=2048)
