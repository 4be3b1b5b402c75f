"""OpenAI's Images API, which self-hosted servers speak too: generations and edits."""

import binascii
from typing import Any

import aiohttp
import orjson
from PIL import Image
from pybase64 import b64decode

from vlmbias.core.errors import CaseError, RunError, UsageError
from vlmbias.core.options import ImageModelOptions
from vlmbias.models.choose import provider_address
from vlmbias.models.http import Body, Http
from vlmbias.models.providers import ENDPOINT, PROVIDERS
from vlmbias.run.pacing import Pacer
from vlmbias.sources.image_files import MAX_IMAGE_BYTES, decode

_AT_ONCE = 4
_PREFIX = "openai:"


class ImagesApi:
    def __init__(self, options: ImageModelOptions) -> None:
        hosted = options.model.startswith(_PREFIX)
        self.drawer = options.model.removeprefix(_PREFIX)
        self.editor = (options.edit_model or options.model).removeprefix(_PREFIX)
        if not self.drawer or not (hosted or options.endpoint):
            raise UsageError("pass --model openai:NAME, or --model NAME with --endpoint")
        address = provider_address(PROVIDERS["openai"] if hosted else ENDPOINT, options.endpoint)
        self.http = Http(address, options.request_timeout, max_reply_bytes=2 * MAX_IMAGE_BYTES)
        self._options, self._pacer = options, Pacer(options, _AT_ONCE)

    async def draw(self, prompt: str) -> Image.Image:
        body = orjson.dumps(self._fields(self.drawer, prompt))
        return await self._image("images/generations", lambda: body, "application/json")

    async def edit(self, png: bytes, prompt: str) -> Image.Image:
        form = aiohttp.FormData()
        for name, value in self._fields(self.editor, prompt).items():
            form.add_field(name, value if isinstance(value, str) else orjson.dumps(value).decode())
        form.add_field("image", png, filename="original.png", content_type="image/png")
        parts = form()
        body = await parts.as_bytes()
        return await self._image("images/edits", lambda: body, parts.content_type)

    def _fields(self, model: str, prompt: str) -> dict[str, Any]:
        # OpenAI's own models always send the image itself, and refuse to be asked for it.
        form = {} if "gpt-image" in model else {"response_format": "b64_json"}
        return form | self._options.request_fields | {"model": model, "prompt": prompt, "n": 1}

    async def _image(self, path: str, body: Body, content_type: str) -> Image.Image:
        reply, _ = await self._pacer.call(lambda: self.http.post(path, body, content_type))
        try:
            return decode(b64decode(reply["data"][0]["b64_json"]))[0]
        except LookupError, TypeError, binascii.Error:
            # Every other call would be paid for and lost in the same way.
            raise RunError(
                f"{self.http.address} sent no image in `b64_json`, and links aren't followed"
            ) from None
        except CaseError as problem:
            raise CaseError(f"what came back {problem}") from None
