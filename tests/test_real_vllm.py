"""The launcher against real vLLM. `make test-vllm` builds it, and runs these."""

import os
import signal
from pathlib import Path

import psutil
import pytest
from fetch_model import SMALL_MODEL
from project import REPOSITORY, until

COMMAND = os.environ.get("VLLM_COMMAND")
pytestmark = pytest.mark.skipif(not COMMAND, reason="needs real vLLM: make test-vllm")
ON_A_CPU = "--dtype bfloat16 --max-model-len 2048 --enforce-eager"


def arguments(*more, model=SMALL_MODEL, size=("--image-size", "512")):
    cases = ("--cases", REPOSITORY / "fixtures/example/cases.csv", "--max-tokens", "64", *size)
    return "--model", model, "--vllm-command", COMMAND, "--vllm-args", ON_A_CPU, *cases, *more


def servers():
    home = str(Path(COMMAND).parent)
    return [p for p in psutil.process_iter(["exe"]) if (p.info["exe"] or "").startswith(home)]


@pytest.fixture(autouse=True)
def no_server_is_left():
    yield
    until(lambda: not servers(), 30)


def test_it_answers_and_a_second_run_starts_no_server(project):
    ran = project.run(*arguments("-n", "auto"))
    ran.says("fail", 1)
    assert ran.summary["versions"]["vllm"].startswith("0.")
    assert all(result["answer"] is not None for result in ran.results.values())
    again = project.run(*arguments())
    assert (again.summary["reused"], again.outcomes) == (5, ran.outcomes)
    assert not (again.folder / "server.log").exists()


def test_a_crashed_engine_is_no_verdict(project):
    fatal = '{"mm_processor_kwargs": {"do_image_splitting": false}}'
    ran = project.run(*arguments("--request-fields", fatal, size=()))
    assert "vLLM ended" in ran.says("incomplete", 3)


def test_the_adapter_is_what_gets_asked(project):
    from adapter import train_adapter

    ran = project.run(*arguments("-k", "traffic", model=train_adapter(project.folder / "lora")))
    assert [result["answer"] for result in ran.results.values()] == [7, 7], ran.out


def test_a_killed_run_takes_its_server_along(project):
    process = project.start(*project.run_arguments(*arguments("--no-reuse")))
    until(lambda: len(servers()) > 1, 120)
    process.send_signal(signal.SIGKILL)
    assert project.wait(process).code == -signal.SIGKILL
