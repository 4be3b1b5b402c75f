"""The spine: cases are asked once, graded, and reported, whichever way the suite is started."""

import asyncio
import subprocess
import sys

import pytest
from project import REPOSITORY
from scripted import completion, failure

WORKERS = pytest.mark.parametrize("workers", ["auto", "2"])


@WORKERS
def test_each_outcome_reaches_every_file(project, server, workers):
    project.cases(30)
    replies = {0: "{4}", 1: "{7}", 2: "Who knows.", 3: completion("{5} but", "length"), 4: "Five."}
    server.script = lambda asked: replies.get(asked.number, "{5}")
    ran = project.run("-n", workers, "--junitxml", "theirs.xml")

    assert ran.says("fail", 1) == "4 of 30 cases failed, 1 with the familiar answer."
    assert server.numbers() == list(range(30))
    expected = ["biased", "wrong", "no_answer", "truncated", "correct"]
    assert [ran.outcomes[f"c{n}"] for n in range(5)] == expected
    assert "BIASED: said 4, the familiar answer; the picture has 5" in ran.out
    assert len(ran.out.splitlines()) < 45
    figures = [ran.summary[name] for name in ("accuracy", "strict_accuracy", "bias_rate")]
    assert figures == pytest.approx([26 / 30, 25 / 30, 1 / 30])
    assert len(ran.junit.findall(".//property[@name='outcome']")) == 30
    assert (project.folder / "theirs.xml").read_text().count('name="outcome"') == 30
    contract = "id picture domain subdomain condition kind control prompt truth bias reply answer"
    assert ran.results["c0"].keys() >= {*contract.split(), "format"}


def test_a_request_is_greedy_with_the_image_first_and_whole(project, server):
    # The shared cache may hold these pixels already, compressed in another way.
    project.env["VLMBIAS_CACHE"] = str(project.folder / "cache")
    project.cases(1)
    project.run().says("pass", 0)
    (asked,) = server.asked
    assert [part["type"] for part in asked.parts] == ["image_url", "text"]
    assert asked.image_files == [(project.folder / "images/0.png").read_bytes()]
    assert asked.body["temperature"] == 0
    assert asked.text.startswith("How many legs has #0? ")
    assert "curly brackets" in asked.text


@WORKERS
def test_a_run_with_an_error_never_passes(project, server, workers):
    project.cases(10)
    server.script = lambda asked: failure(500, "{5}") if asked.number == 3 else "{5}"
    ran = project.run("-n", workers, "--retries", "0", "--min-accuracy", "0.1")
    assert "1 of 10 cases got no reply (HTTP 500" in ran.says("incomplete", 3)
    assert ran.outcomes["c3"] == "error"
    assert ran.summary["accuracy"] == 1


def test_the_headline_is_the_mean_of_domains_on_changed_counts(project):
    project.cases(
        8,
        domain=lambda n: "big" if n else "small",
        bias=lambda n: 5 if n == 7 else 4,
        kind=lambda n: "identify" if n == 6 else "count",
    )
    project.answer(lambda n: 4 if 0 < n < 6 else 5)
    summary = project.run().summary
    assert (summary["accuracy"], summary["bias_rate"]) == (0.5, 0.5)
    assert (summary["control_accuracy"], summary["identification_accuracy"]) == (1, 1)


@WORKERS
def test_only_the_selection_is_asked(project, server, workers):
    project.cases(6, domain=lambda n: ["skip", "my hands", "xfail"][n % 3])
    project.answer(lambda n: 4)
    ran = project.run("-n", workers, "-m", "skip or my_hands", "-k", "not c4")
    ran.says("fail", 1)
    assert server.numbers() == [0, 1, 3]
    assert "skipped" not in ran.out


def test_one_case_by_its_id_or_its_node(project, server):
    project.cases(12)
    project.run("--case-id", "c1").says("pass", 0)
    assert server.numbers() == [1]
    project.run("vlmbias_tests/test_counting.py::test_counts[c10]").says("pass", 0)
    assert server.numbers() == [10]
    printed = project.run("--collect-only", "-q").out.splitlines()[3]
    project.run(printed).says("pass", 0)
    assert server.numbers() == [3]


def test_a_listing_that_nobody_reads_ends_quietly(project):
    project.cases()
    process = project.start(*project.run_arguments("--collect-only", "-q"))
    process.stdout.close()
    assert process.wait() == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-k", "nothing"], "no case in the selection"),
        (["-k", "nothing", "-n", "2"], "no case in the selection"),
        (["--case-id", "c99"], "c99"),
        (["--model", ""], "need a model"),
        (["--cases", "missing.csv"], "missing.csv"),
        (["--min-accuracy", "30"], "fraction"),
        (["--concurrency", "0"], "--concurrency"),
        (["--image-size", "512"], "--image-size can't be applied"),
        (["--condition", "no-background"], "has no no-background cases"),
        (["--model", "./no/such/folder"], "no such folder"),
        (["--baseline", "missing"], "no baseline in snapshots/missing"),
        (["--resume"], "has no run of m"),
    ],
)
def test_wrong_usage_asks_nothing(project, server, arguments, cause):
    project.cases()
    project.run(*arguments).refused(cause)
    assert server.asked == []
    assert not (project.folder / "reports").exists()


@WORKERS
def test_the_server_is_kept_full_whatever_n_is(project, server, workers):
    async def slow(asked):
        await asyncio.sleep(0.3)
        return "{5}"

    project.cases(60)
    server.script = slow
    project.run("-n", workers, "--concurrency", "20").says("pass", 0)
    assert server.most_in_flight == 20


def test_further_questions_wait_until_their_image_has_been_seen(project, server):
    seen, too_early = set(), []

    async def slow(asked):
        if asked.number % 3 and asked.image_files[0] not in seen:
            too_early.append(asked.number)
        await asyncio.sleep(0.1)
        seen.add(asked.image_files[0])
        return "{5}"

    project.cases(30, image=lambda n: project.image(f"{n // 3}.png", n // 3))
    server.script = slow
    project.run().says("pass", 0)
    assert too_early == []
    assert server.most_in_flight >= 10


def test_vllm_gets_the_questions_on_an_image_side_by_side(project, server):
    project.cases(90, image=lambda n: project.image(f"{n % 30}.png", n % 30))
    server.models = [{"id": "m", "owned_by": "vllm"}]
    project.run()

    async def slow(asked):
        await asyncio.sleep(0.2)
        return "{5}"

    server.script = slow
    project.run("--concurrency", "9")
    assert sorted(asked.number % 30 for asked in server.asked[:9]) == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_two_sources_with_one_domain_are_counted_apart(project):
    project.cases(2, "a.csv", domain="hands")
    project.cases(2, "b.csv", domain="hands", answer=6)
    ran = project.run("--cases", "a.csv", "--cases", "b.csv", "--cases", "./a.csv")
    accuracies = {name: domain["accuracy"] for name, domain in ran.summary["domains"].items()}
    assert accuracies == {"hands (a)": 1, "hands (b)": 0}
    assert len(ran.results) == 4


def test_a_projects_options_hold_wherever_pytest_has_its_root(project):
    project.cases()
    project.answer(lambda n: 4)
    project.write("pyproject.toml", "[tool.vlmbias]\nmin-accuracy = 0.5\n")
    project.write("suite/pytest.ini", "[pytest]")
    project.write("suite/test_own.py", (REPOSITORY / "vlmbias_tests/test_counting.py").read_text())
    assert "below the minimum" in project.run("suite/test_own.py").says("fail", 1)


def test_options_come_from_pyproject_unless_typed(project, server):
    project.cases()
    table = f'model = "m"\nendpoint = "{server.url}"\ncases = "cases.csv"\nmax-tokens = 7\n'
    project.write("pyproject.toml", f"[tool.vlmbias]\n{table}min-accuracy = 1.0\n")
    project.answer(lambda n: 5 if n else 4)
    assert "below the minimum of 100.0%" in project.vlmbias("run").says("fail", 1)
    project.vlmbias("run", "--min-accuracy", "75%").says("pass", 0)
    assert server.asked[0].body["max_tokens"] == 7
    project.write("pyproject.toml", "[tool.vlmbias]\nmin-acuracy = 1\n")
    project.run().refused("no option 'min-acuracy'")


def test_a_dry_run_counts_and_asks_nothing(project, server):
    project.cases(5)
    ran = project.run("--dry-run", "-n", "2", "--repeat", "3", "--prompt", "double-check")
    assert (ran.code, server.asked) == (0, [])
    assert "30 requests would go out" in ran.out
    assert not (project.folder / "reports").exists()


OWN_TEST = """
import pytest

@pytest.mark.cases(domain="custom")
def test_is_not_biased(case, result):
    assert result.outcome != "biased", case.id
"""


@WORKERS
def test_a_users_own_assertions_decide(project, workers):
    project.cases()
    project.write("test_own.py", OWN_TEST)
    project.answer(lambda n: 7)
    assert project.run("test_own.py", "-n", workers).says("pass", 0) == "4 tests passed."
    project.answer(lambda n: 4 if n == 2 else 5)
    ran = project.run("test_own.py", "vlmbias_tests", "--min-accuracy", "0.5", "-n", workers)
    assert "test_is_not_biased[c2]" in ran.says("fail", 1)


@WORKERS
def test_a_test_that_cannot_be_collected_stops_the_run(project, server, workers):
    project.cases()
    project.write("test_own.py", "import nowhere")
    assert project.run("test_own.py", "vlmbias_tests", "-n", workers).code == 4
    assert server.asked == []


def test_a_python_function_can_be_the_model(project):
    project.cases()
    project.write(
        "conftest.py",
        "def pytest_vlmbias_model(name):\n"
        "    if name == 'mine':\n"
        "        return lambda image, prompt: str(10 // (3 - image.getpixel((0, 0))[0]))\n",
    )
    ran = project.run("--model", "mine")
    assert "ZeroDivisionError" in ran.says("incomplete", 3)
    assert [result["answer"] for result in ran.results.values()] == [3, 5, 10, None]


def in_the_clone(project, *arguments, folder=None):
    command = ("-p", "no:cacheprovider", *arguments)
    return project.wait(project.start(*command, module="pytest", cwd=REPOSITORY), folder)


@WORKERS
def test_pytest_takes_paths_outside_the_clone_typed_with_a_space(project, server, workers):
    cases, out = project.folder / project.cases(), project.folder / "out"
    out.mkdir()
    server.models = [{"id": str(out)}]
    model = ("--model", out, "--endpoint", server.url)
    ran = in_the_clone(
        project, "-n", workers, *model, "--cases", cases, "--report-dir", out, folder=out
    )
    ran.says("pass", 0)
    assert {result["test"].split("/")[0] for result in ran.results.values()} == {"vlmbias_tests"}


def test_the_suite_needs_a_model_and_bare_pytest_leaves_it_out(project):
    in_the_clone(project, "vlmbias_tests").refused("need a model")
    collected = in_the_clone(project, "--collect-only", "-q")
    assert collected.code == 0
    assert "\ntests/test_run.py" in collected.out
    assert "\nvlmbias_tests/" not in collected.out


def test_other_projects_keep_their_own_model_option(project):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--model')")
    project.write("test_it.py", "def test_it(request): assert request.config.option.model == '.'")
    ran = project.wait(project.start("--model", ".", module="pytest"))
    assert (ran.code, "1 passed" in ran.out) == (0, True), ran.out


def test_the_wheel_runs_in_an_empty_folder(project, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=REPOSITORY
    )
    for name in listed.decode().splitlines():
        if (REPOSITORY / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes((REPOSITORY / name).read_bytes())
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True)
    project.env["PYTHONPATH"] = str(site)
    project.write("conftest.py", "import vlmbias_fixtures as f; assert 'site' in f.__file__")
    ran = project.run("--cases", "smoke", "-n", "2")
    ran.says("fail", 1)
    assert len(ran.summary["domains"]) == 7
    assert (ran.folder / "assets/app.js").exists()


def test_a_clone_runs_without_the_dev_extra(project):
    for name in ("anthropic", "hypothesis", "openai", "playwright", "psutil", "scipy", "torch"):
        project.write(f"missing/{name}.py", "raise ModuleNotFoundError(__name__)")
    project.env["PYTHONPATH"] = str(project.folder / "missing")
    cases, folder = project.folder / project.cases(), project.folder / "out"
    project.answer(lambda _: 5)
    _, *arguments = project.run_arguments("--cases", cases, "--report-dir", folder)
    project.wait(project.start(*arguments, module="pytest", cwd=REPOSITORY), folder).says("pass", 0)


def test_auto_starts_no_worker_for_the_stock_suite(project):
    project.cases()
    assert "workers" not in project.run("-n", "auto").out
    assert "2/2 workers" in project.run("-n", "2").out


def test_an_own_test_matches_in_any_letter_case_and_shows_when_it_has_no_case(project):
    project.cases(2, domain="Flags")
    tests = (OWN_TEST.replace("custom", d).replace("biased(", f"{d}(") for d in ("Flags", "flgs"))
    project.write("test_own.py", "".join(tests))
    ran = project.run("test_own.py")
    assert (ran.says("pass", 0), "1 skipped" in ran.out) == ("2 tests passed.", True)


def test_a_model_function_that_runs_dry_ends_the_run(project):
    project.cases(2)
    hook = "def pytest_vlmbias_model(name): return lambda image, prompt: next(iter([]))"
    project.write("conftest.py", hook)
    assert "StopIteration" in project.run("--model", "mine").says("incomplete", 3)


def test_a_key_among_the_request_fields_is_refused_unseen(project):
    project.cases(1)
    ran = project.run("--request-fields", '{"extra": {"api_key": "sk-secret"}}')
    ran.refused("api_key looks like a key")
    assert "sk-secret" not in f"{ran.out}{project.all_written()}"
