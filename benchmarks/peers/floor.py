"""The least that any harness must do: read each image, post it, parse the reply. CASES URL."""

import asyncio
import base64
import json
import sys
from pathlib import Path

import aiohttp
import orjson


async def main(cases: Path, url: str) -> None:
    rows = map(json.loads, cases.read_text().splitlines())

    async def work(session: aiohttp.ClientSession) -> None:
        for row in rows:
            data = base64.b64encode((cases.parent / row["image"]).read_bytes()).decode()
            image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
            message = {
                "role": "user",
                "content": [image, {"type": "text", "text": row["question"]}],
            }
            body = orjson.dumps({"model": "m", "messages": [message]})
            async with session.post(f"{url}/chat/completions", data=body) as response:
                await response.json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(96)))


asyncio.run(main(Path(sys.argv[1]), sys.argv[2]))
