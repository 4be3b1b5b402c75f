"""Our usage errors, as pytest's."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from vlmbias.core.errors import UsageError
from vlmbias.core.text import printable


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError) as error:
        raise pytest.UsageError(printable(str(error))) from None
