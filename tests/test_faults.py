"""Failing servers, killed runs and full disks: nothing is lost, and nothing false is scored."""

import asyncio
import json
import random
import resource
import signal
import subprocess
import sys
import time

import pytest
from aiohttp import web
from project import until
from scripted import Server, completion, failure

KEY = "sk-secret-0123456789abcdef"
SOON = {"retry-after-ms": "10"}


def dropped(asked):
    asked.http.transport.abort()
    return web.Response()


async def stalled(asked):
    await asyncio.sleep(600)


FAULTS = {
    "429": lambda asked: failure(429, headers=SOON),
    "500": lambda asked: failure(500, "{5}", headers=SOON),
    "529": lambda asked: failure(529, headers=SOON),
    "error in 200": lambda asked: failure(200, "{5}", code=502),
    "error in a choice": lambda asked: completion("{5}", "error"),
    "aborted": lambda asked: completion("{5}", "abort"),
    "no choices": lambda asked: {"choices": []},
    "wrong types": lambda asked: completion(5),
    "html": lambda asked: web.Response(
        text="<html><title>Sign in</title>{5}", content_type="text/html"
    ),
    "cut-off JSON": lambda asked: web.Response(text=json.dumps(completion("{5}"))[:-40]),
    "dropped": dropped,
    "stalled": stalled,
}
EACH = list(FAULTS.values())


def stored(folder):
    path = folder / "replies.jsonl"
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return {int(line["id"][1:]) for line in map(json.loads, lines) if line["reply"]}


def test_no_fault_is_ever_scored_and_each_is_retried(project, server):
    project.cases(len(EACH))
    server.script = lambda asked: "{6}" if asked.nth > 1 else EACH[asked.number](asked)
    ran = project.run("--retries", "0", "--request-timeout", "1")
    ran.says("incomplete", 3)
    assert set(ran.outcomes.values()) == {"error"}
    assert "an HTML page (Sign in)" in str(ran.summary["errors"])
    assert set(project.run("--request-timeout", "1").outcomes.values()) == {"wrong"}


def test_retry_after_is_honoured(project, server):
    times = []

    def busy_once(asked):
        times.append(time.monotonic())
        return "{5}" if asked.nth else failure(429, headers={"Retry-After": "2"})

    project.cases(1)
    server.script = busy_once
    project.run().says("pass", 0)
    assert times[1] - times[0] >= 2


def test_concurrency_goes_down_and_up_again(project, server):
    refused, later = [], []

    async def crowded_at_first(asked):
        if len(server.asked) - len(refused) >= 60:
            later.append(server.in_flight)
        elif server.in_flight > 4:
            refused.append(asked.number)
            return failure(429)
        await asyncio.sleep(0.05)
        return "{5}"

    project.cases(400)
    server.script = crowded_at_first
    project.run().says("pass", 0)
    assert 0 < len(refused) < 100
    assert max(later) > 16


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (lambda: failure(401, "wrong key"), "Check VLMBIAS_API_KEY"),
        (lambda: failure(404, "The model does not exist"), "It serves: m"),
        (lambda: failure(429, "pay up", type="insufficient_quota"), "no quota left"),
        (lambda: failure(200, "pay up", code=402), "no quota left"),
        (lambda: failure(429, headers={"Retry-After": "86400"}), "a pause of 86400 s"),
        (lambda: failure(400, "Unsupported parameter: top_k"), "won't take `top_k`"),
    ],
)
def test_what_cannot_heal_stops_the_run_at_once(project, server, reply, advice):
    project.cases(200)
    server.script = lambda asked: reply()
    assert advice in project.run("--request-fields", '{"top_k": 1}').says("incomplete", 3)
    assert len(server.asked) <= 64


def test_a_dead_server_is_named(project, server):
    project.cases(200)
    server.script = lambda asked: dropped(asked) if len(server.asked) > 20 else "{5}"
    assert "stopped answering" in project.run("--retries", "2").says("incomplete", 3)
    server.close()
    assert "Is the server running?" in project.run("--retries", "0").says("incomplete", 3)


def test_a_rejected_image_or_a_huge_reply_costs_only_its_own_case(project, server):
    project.cases(6)
    replies = {1: lambda: failure(400, "invalid image"), 2: lambda: "{5}" * 2_000_000}
    server.script = lambda asked: replies.get(asked.number, lambda: "{5}\ud83d")()
    ran = project.run()
    assert [name for name, outcome in ran.outcomes.items() if outcome != "correct"] == ["c1", "c2"]
    assert server.numbers() == list(range(6))


def start_and_stall(project, *arguments, after=10):
    project.cases(40)
    project.server.script = lambda asked: "{5}" if asked.number < after else stalled(asked)
    process = project.start(*project.run_arguments(*arguments))
    until(lambda: len(stored(project.folder / "reports/latest")) == after)
    return process


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_writes_its_report_and_resumes(project, server, how, workers):
    process = start_and_stall(project, "-n", workers)
    process.send_signal(how)
    assert "30 of 40 cases got no reply" in project.wait(process).says("incomplete", 2)
    project.answer(lambda n: 5)
    project.run("--resume").says("pass", 0)
    assert server.numbers() == list(range(10, 40))


def test_a_dead_worker_loses_no_reply(project, server):
    project.cases(40)
    die = "import os\ndef pytest_runtest_call(item):\n    if '[c20]' in item.name: os._exit(1)"
    project.write("die.py", die)
    assert "crashed" in project.run("-n", "2", "-p", "die").says("incomplete", 3)
    project.run("--resume").says("pass", 0)
    assert server.asked == []


def test_a_full_disk_never_passes_and_resumes(project, server):
    project.cases(40)
    server.script = lambda asked: "{5}" + " " * 5000
    project.run("--report-dir", "warm")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    command = [sys.executable, "-m", "vlmbias", *project.run_arguments()]
    full = subprocess.run(
        command,
        cwd=project.folder,
        env=project.env,
        preexec_fn=limit_files,
        capture_output=True,
        text=True,
    )
    assert (full.returncode, "File too large" in full.stdout) == (3, True), full.stdout
    kept = stored(project.folder / "reports/latest")
    project.run("--resume").says("pass", 0)
    assert kept
    assert server.numbers() == sorted(set(range(40)) - kept)


def test_resume_refuses_another_run_and_asks_truncated_cases_with_more_room(project, server):
    project.cases()
    server.models = [{"id": "m", "root": "/ckpt/v1"}]
    server.script = lambda asked: completion("{5}", "stop" if asked.number else "length")
    project.run("--max-tokens", "8").says("incomplete", 3)

    project.run("--resume", "--max-tokens", "4").refused("max tokens: 8 before, 4 now")
    project.run("--resume", "--temperature", "1").refused("temperature")
    project.run("--resume", "--model-revision", "v2").refused("weights")
    project.run("--resume", "-k", "c1").refused("c0 isn't selected now")
    server.models = [{"id": "m", "root": "/ckpt/v2"}]
    project.run("--resume").refused("/ckpt/v2")
    server.models = [{"id": "m", "root": "/ckpt/v1", "created": 2}]
    project.image("images/1.png", 77)
    project.run("--resume").refused("c1 has changed")

    project.cases()
    project.answer(lambda n: 5)
    project.run("--resume").says("pass", 0)
    assert server.numbers() == [0]


def test_two_runs_at_once_do_not_disturb_each_other(project):
    first = start_and_stall(project)
    folder = (project.folder / "reports/latest").resolve()
    project.run("--resume").refused("another run is writing")
    project.run("-k", "c1]").says("pass", 0)
    first.terminate()
    assert len(project.wait(first, folder).results) == 40


def test_a_report_folder_used_again_keeps_the_earlier_replies(project):
    project.cases()
    project.run("--report-dir", "out")
    project.answer(lambda n: 4)
    project.run("--report-dir", "out").says("fail", 1)
    assert project.vlmbias("report", "out/earlier-1").code == 0


def test_chaos_ends_as_a_clean_run_does(project, server):
    project.cases(300, image=lambda n: project.image(f"{n // 3}.png", n // 3))
    project.answer(lambda n: 3 + n % 3)
    clean = project.run("--report-dir", "clean")

    async def unreliable(asked):
        dice = random.Random(f"{asked.number} {asked.nth}")
        await asyncio.sleep(0.01)
        reply = dice.choice(EACH)(asked) if dice.random() < 0.3 else f"{{{3 + asked.number % 3}}}"
        return await reply if asyncio.iscoroutine(reply) else reply

    server.script, folder = unreliable, project.folder / "chaos"
    arguments = ["--report-dir", "chaos", "--retries", "12", "--request-timeout", "0.3"]
    for kill_at, workers in ((50, "2"), (120, "0"), (200, "0"), (None, "2")):
        kept = stored(folder)
        server.asked.clear()
        process = project.start(
            *project.run_arguments(*arguments, "-n", workers, *["--resume"] * bool(kept))
        )
        if kill_at:
            until(lambda enough=kill_at: len(stored(folder)) >= enough)
            process.kill()
        ran = project.wait(process, "chaos")
        assert not kept & set(server.numbers())
        assert (folder / "summary.json").exists() == (kill_at is None)
    ran.says("fail", 1)
    assert ran.outcomes == clean.outcomes
    assert ran.summary["domains"] == clean.summary["domains"]


@pytest.mark.parametrize("url", ["http://{}/v1", "http://me:{key}@{}/v1", "http://{}/v1?key={key}"])
def test_a_key_appears_nowhere_even_when_echoed(project, server, url):
    def echo(asked):
        said = f"{asked.http.headers.get('Authorization')} {asked.http.url}"
        return failure(400, "x" * 380 + said) if asked.number % 2 else said

    project.cases()
    server.script = echo
    if "{key}" not in url:
        project.env["VLMBIAS_API_KEY"] = KEY
    endpoint = url.format(f"127.0.0.1:{server.port}", key=KEY)
    ran = project.run(
        "--model", "m", "--endpoint", endpoint, "-n", "2", "--showlocals", "--tb=long", "-rA"
    )
    assert ran.code == 3
    credential = server.asked[0].http.headers.get("Authorization", KEY).split()[-1]
    for secret in (KEY[:12], credential[:12]):
        assert secret not in ran.out
        assert secret.encode() not in project.all_written()


def test_a_key_goes_to_no_other_host(project, server):
    other = Server()
    project.cases(1)
    project.env |= {"VLMBIAS_API_KEY": KEY, "OPENAI_API_KEY": "sk-not-for-this-server"}
    server.script = lambda asked: web.Response(
        status=307, headers={"Location": f"{other.url}/chat"}
    )
    assert "redirects to" in project.run().says("incomplete", 3)
    other.close()
    assert other.asked == []
    assert server.asked[0].http.headers["Authorization"] == f"Bearer {KEY}"
