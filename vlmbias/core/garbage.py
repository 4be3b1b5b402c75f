"""Nearly all that a command makes lives to its end, so looking for garbage is wasted time."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collected() -> Iterator[None]:
    before = gc.get_threshold()
    gc.unfreeze()
    gc.set_threshold(10_000, 20, 100)
    try:
        yield
    finally:
        gc.set_threshold(*before)
        # pytest, and then Python itself, would go through it all several times as they end.
        # Triton, which comes with torch, would report its frozen objects as leaks.
        if "triton" not in sys.modules:
            gc.freeze()
