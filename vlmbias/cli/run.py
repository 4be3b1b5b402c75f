"""`vlmbias run`: the installed suite, under pytest, in any folder.

PYTEST_DONT_REWRITE: pytest loads this module as a plugin after it was imported.
"""

import os
import sys
from collections.abc import Sequence

import pytest

from vlmbias.plugin.paths import PLUGIN, RUN_COMMAND, joined


def run(arguments: Sequence[str]) -> int:
    # The folder's own `testpaths` belong to its project's tests, not to this suite.
    ours = ["-p", PLUGIN, "-p", RUN_COMMAND, "-o", "testpaths="]
    try:
        code = pytest.main([*ours, *joined(arguments)])
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return pytest.ExitCode.INTERNAL_ERROR
    return int(code)
