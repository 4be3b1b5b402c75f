"""`vlmbias run`: the installed suite, under pytest, in any folder.

PYTEST_DONT_REWRITE: pytest loads this module as a plugin after it was imported.
"""

from collections.abc import Sequence

import pytest

from vlmbias.plugin.paths import PLUGIN, RUN_COMMAND, joined


def run(arguments: Sequence[str]) -> int:
    # The folder's own `testpaths` belong to its project's tests, not to this suite.
    ours = ["-p", PLUGIN, "-p", RUN_COMMAND, "-o", "testpaths="]
    return int(pytest.main([*ours, *joined(arguments)]))
