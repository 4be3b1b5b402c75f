"""A user's own Python function as the model."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

from vlmbias.core.errors import CaseError
from vlmbias.core.reply import Reply, Request, Turn
from vlmbias.core.setup import Setup
from vlmbias.core.threads import in_thread
from vlmbias.models.protocol import Model, Status

ModelFunction = Callable[[Any, str], Any]
"""Takes a Pillow image (None for `--prompt blind`) and the prompt; returns the reply's text."""


class FunctionModel(Model):
    def __init__(self, function: ModelFunction, setup: Setup) -> None:
        self.setup, self._function = setup, function
        # Few models can be called from two threads at once.
        self.concurrency = None if inspect.iscoroutinefunction(function) else 1

    async def start(self, status: Status, log: Path) -> None:
        """The function is ready as it is."""

    async def stop(self) -> None:
        """Nothing was started."""

    async def ask(self, request: Request) -> Reply:
        (turn,) = request.turns
        assert isinstance(turn, Turn)
        try:
            said = await in_thread(self._call, turn)
            said = await said if inspect.isawaitable(said) else said
        except Exception as error:
            raise CaseError(f"the model function raised {type(error).__name__}: {error}") from None
        if not isinstance(said, str):
            raise CaseError(f"the model function returned {type(said).__name__}, not text")
        return Reply(text=said.encode(errors="replace").decode())

    def _call(self, turn: Turn) -> Any:
        if turn.image is None:
            return self._function(None, turn.text)
        with Image.open(turn.image.path) as image:
            return self._function(image.convert("RGB"), turn.text)
