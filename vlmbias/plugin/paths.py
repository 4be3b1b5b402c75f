"""Lets `pytest --model /a/folder/outside` work, typed with a space.

Before pytest has read conftest.py it doesn't know our options, takes their values for test paths,
and looks for conftest.py beside those. This is the one module that every pytest run in the
environment loads, so it adds no option, imports nothing of ours, and acts only in a folder whose
conftest.py loads our plugin.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

PLUGIN = "vlmbias.plugin.hooks"
RUN_COMMAND = "vlmbias.cli.run"
"""Loaded as a plugin, it shows every pytest process that `vlmbias run` began the session."""
# Those whose value can be a path that exists, or can begin with a dash.
_AT_RISK = {
    *("--model", "--cases", "--report-dir", "--baseline", "--model-revision", "--system-prompt"),
    *("--vllm-command", "--vllm-args", "--case-id"),
}


def joined(arguments: Sequence[str]) -> Iterator[str]:
    rest = iter(arguments)
    for argument in rest:
        value = next(rest, None) if argument in _AT_RISK else None
        if value is None:
            yield argument
        elif (argument == "--vllm-args" and value.startswith("-")) or _exists(value):
            yield f"{argument}={value}"
        else:
            yield from (argument, value)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    typed = [str(argument) for argument in early_config.invocation_params.args]
    mended = list(joined(typed))
    if mended != typed and _loads_our_plugin(early_config.invocation_params.dir):
        args.clear()
        early_config.known_args_namespace.noconftest = True
        early_config.pluginmanager.register(_StartAgain(mended))


class _StartAgain:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int:
        if capture := config.pluginmanager.get_plugin("capturemanager"):
            capture.stop_global_capturing()
        return pytest.main(self._arguments, plugins=config.invocation_params.plugins)


def _exists(text: str) -> bool:
    try:
        return bool(text) and Path(text).exists()
    except OSError, ValueError:
        return False


def _loads_our_plugin(folder: Path) -> bool:
    conftests = (above / "conftest.py" for above in (folder, *folder.parents))
    return any(path.is_file() and PLUGIN.encode() in path.read_bytes() for path in conftests)
