"""The plugin's entry: options, and which of its parts a pytest process needs."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from vlmbias.core.garbage import seldom_collected
from vlmbias.core.options import Options
from vlmbias.plugin import hookspecs
from vlmbias.plugin.arguments import add_arguments, given, parse_options
from vlmbias.plugin.paths import RUN_COMMAND
from vlmbias.plugin.usage import usage_errors
from vlmbias_tests import SUITE

_TUNING = pytest.StashKey[ExitStack]()
_NO_MODEL = "these tests need a model: pass --model, with a Hugging Face id, a folder or a name"


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    add_arguments(parser.getgroup("vlmbias", "vlmbias: the model suite").addoption, Options)


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """A test only waits for its reply, which takes less time than handing it to a worker."""
    return 0 if _wants_a_model(config) and not _names_own_tests(config) else None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "cases(**facts): runs for each case that has these facts")
    config.addinivalue_line("markers", "control: the familiar answer is the true one")
    config.addinivalue_line("markers", "was_biased: the baseline has the familiar answer")
    if not _wants_a_model(config) or config.option.help or config.option.version:
        return
    with usage_errors():
        options = parse_options(
            config.option, Options, config.invocation_params.dir, config.rootpath
        )
    if not options.model.strip():
        raise pytest.UsageError(_NO_MODEL)
    _point_at_the_suite(config)
    config.stash.setdefault(_TUNING, ExitStack()).enter_context(seldom_collected())
    from vlmbias.plugin.suite import Suite

    if hasattr(config, "workerinput"):
        from vlmbias.plugin.exchange import Exchange

        exchange = Exchange(Path(config.workerinput["vlmbias"]))
        config.pluginmanager.register(Suite(config, options, exchange, exchange.read_offer))
    else:
        from vlmbias.plugin.controller import Controller

        with usage_errors():
            controller = Controller(config, options)
        config.pluginmanager.register(controller)
        config.pluginmanager.register(Suite(config, options, controller.exchange, controller.offer))


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure(config: pytest.Config) -> None:
    config.stash.get(_TUNING, ExitStack()).close()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.definition.get_closest_marker("cases") and not _wants_a_model(metafunc.config):
        pytest.exit(_NO_MODEL, pytest.ExitCode.USAGE_ERROR)


def _wants_a_model(config: pytest.Config) -> bool:
    named = any(_in_suite(argument) for argument in _typed_paths(config))
    return (
        bool(given(config.option, Options)) or named or config.pluginmanager.has_plugin(RUN_COMMAND)
    )


def _names_own_tests(config: pytest.Config) -> bool:
    return not all(map(_in_suite, _typed_paths(config)))


def _typed_paths(config: pytest.Config) -> list[str]:
    typed = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
    return [_with_folder(path, config.invocation_params.dir) for path in typed]


def _with_folder(argument: str, here: Path) -> str:
    """Outside a clone, pytest prints the suite's tests without their folder."""
    file = argument.partition("::")[0]
    ours = file in {module.name for module in SUITE.glob("test_*.py")}
    return f"{SUITE.name}/{argument}" if ours and not (here / file).exists() else argument


def _in_suite(argument: str) -> bool:
    return SUITE.name in Path(argument.partition("::")[0]).parts


def _point_at_the_suite(config: pytest.Config) -> None:
    """In any folder the suite goes by the name that it has in a clone."""
    wanted = _typed_paths(config) or [SUITE.name]
    folder = config.invocation_params.dir
    ours = [path.partition("::")[0].partition("/")[0] == SUITE.name for path in wanted]
    if _typed_paths(config) and (folder / SUITE.name).exists():
        return
    if all(ours) and SUITE.parent != config.rootpath:
        # By its module's name, so that pytest needn't list every folder above an installed suite.
        config.option.pyargs = True
        config.args[:] = map(_as_module, wanted)
    else:
        pairs = zip(wanted, ours, strict=True)
        config.args[:] = (f"{SUITE.parent}/{path}" if is_ours else path for path, is_ours in pairs)


def _as_module(argument: str) -> str:
    path, colons, test = argument.partition("::")
    return path.rstrip("/").removesuffix(".py").replace("/", ".") + colons + test
