"""Starting, stopping and sparing a local server, with a stand-in for the `vllm` command."""

import json
import os
import signal
import sys

import psutil
import pytest
from project import REPOSITORY, until

COMMAND = f"{sys.executable} {REPOSITORY / 'tests/support/fake_vllm.py'}"


class Local:
    def __init__(self, project, log):
        self.project, self._log = project, log
        project.env["FAKE_LAUNCHES"] = str(log)
        project.cases(8)
        project.write("ckpt/config.json", "{}")
        project.write("ckpt/preprocessor_config.json", '{"size": {"longest_edge": 2048}}')
        project.write("ckpt/model.safetensors", str(project.folder))

    def arguments(self, *more):
        return ("--model", "ckpt", "--vllm-command", COMMAND, *more)

    def run(self, *more):
        return self.project.run(*self.arguments(*more))

    @property
    def launches(self):
        return list(map(json.loads, self._log.read_text().splitlines()))

    def flag(self, name):
        arguments = self.launches[-1]["arguments"]
        return arguments[arguments.index(name) + 1]

    def is_gone(self):
        def alive(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        return not any(alive(pid) for launch in self.launches for pid in launch["pids"])


@pytest.fixture
def local(project, tmp_path):
    return Local(project, tmp_path / "launches")


def test_one_private_server_serves_the_whole_run(local):
    local.project.env["CUDA_VISIBLE_DEVICES"] = "0,1,2,3"
    ran = local.run("-n", "2", "--image-size", "512", "--vllm-args", "--dtype bfloat16 -tp 2")
    ran.says("pass", 0)
    (launch,) = local.launches
    assert (local.flag("--host"), local.flag("--dtype")) == ("127.0.0.1", "bfloat16")
    assert json.loads(local.flag("--mm-processor-kwargs")) == {"size": {"longest_edge": 512}}
    assert not launch["usage_reporting"]
    assert "--trust-remote-code" not in launch["arguments"]
    assert launch["key"] not in f"{launch['arguments']} {ran.out} {local.project.all_written()}"
    assert "back end: vllm" in ran.out
    assert "has 4 GPUs and uses 2" in ran.out
    assert ran.summary["settings"]["vllm_args"] == ["--dtype bfloat16"]
    until(local.is_gone, 2)


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("die at start", "CUDA out of memory"), ("die while asked", "fell over")],
)
def test_a_server_that_dies_shows_its_log(local, behaviour, cause):
    local.project.env["FAKE_BEHAVIOUR"] = behaviour
    ran = local.run()
    assert cause in ran.says("incomplete", 3)
    assert "starting with the key [hidden]" in ran.out
    until(local.is_gone, 2)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_server_outlives_its_run(local, tmp_path, how):
    local.project.env["FAKE_BEHAVIOUR"] = "hang"
    process = local.project.start(*local.project.run_arguments(*local.arguments()))
    until((tmp_path / "asked").exists)
    os.killpg(process.pid, how)
    assert local.project.wait(process).code == (-how if how == signal.SIGKILL else 2)
    until(local.is_gone, 15)


def test_replies_are_reused_only_when_all_is_the_same(local):
    def reused(*arguments):
        ran = local.run(*arguments)
        ran.says("pass", 0)
        return ran.summary["reused"]

    assert (reused(), reused(), len(local.launches)) == (0, 8, 1)
    assert reused("--no-reuse") == reused("--repeat", "2") == reused("--vllm-args", "--seed 1") == 0
    assert reused("--temperature", "1") == reused("--temperature", "1") == 0

    weights = local.project.folder / "ckpt/model.safetensors"
    before = weights.stat()
    weights.write_text(weights.read_text()[::-1])
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert reused() == 0
    local.project.write("ckpt/chat_template.jinja", "another template")
    assert (reused(), reused()) == (0, 8)
    local.project.env["FAKE_VERSION"] = "1.2.4"
    assert reused() == 0


def test_a_name_at_an_endpoint_is_never_enough_for_reuse(project, server):
    project.cases()
    project.run("--model-revision", "v1")
    assert (project.run("--model-revision", "v1").summary["reused"], len(server.asked)) == (0, 4)


def test_an_adapter_is_served_on_its_base_and_is_what_gets_asked(local):
    local.project.write("lora/adapter_config.json", '{"base_model_name_or_path": "ckpt", "r": 24}')
    local.run("--model", "lora").says("pass", 0)
    folder = local.project.folder.resolve()
    assert local.launches[0]["arguments"][1] == str(folder / "ckpt")
    assert local.flag("--lora-modules") == f"under-test={folder / 'lora'}"
    assert (local.flag("--served-model-name"), local.flag("--max-lora-rank")) == ("base", "32")


@pytest.mark.parametrize("flags", ["--host 0.0.0.0", "--api_key=abc", "--hf-token abc"])
def test_arguments_that_would_expose_the_server_are_refused(local, flags):
    local.run("--vllm-args", flags).refused("can't set")


def test_a_token_in_the_servers_command_is_written_nowhere(local):
    command = f"env HF_TOKEN=hf_first 'MY_API_KEY=second' {COMMAND}"
    ran = local.project.run("--model", "ckpt", "--vllm-command", command)
    ran.says("pass", 0)
    written = local.project.all_written().decode(errors="replace") + ran.out
    assert "HF_TOKEN=***" in written
    assert "hf_first" not in written
    assert "KEY=second" not in written
