"""Hooks for a user's conftest.py."""

from collections.abc import Callable
from typing import Any

import pytest


@pytest.hookspec(firstresult=True)
def pytest_vlmbias_model(name: str) -> Callable[[Any, str], Any] | None:
    """Return `answer(image, prompt) -> str`, plain or async, to be the model called `name`."""
