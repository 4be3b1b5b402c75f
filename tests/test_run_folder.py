"""Where a run is written, and what it does to the files that are there."""

from scripted import Server


def test_a_users_baseline_folder_is_left_alone(project):
    project.cases()
    project.write("out/baseline/cases.jsonl", "mine")
    project.run("--report-dir", "out").refused("is in a run's way")
    assert (project.folder / "out/baseline/cases.jsonl").read_text() == "mine"

    project.run("--report-dir", "used")
    project.write("used/baseline/notes.txt", "mine")
    project.run("--report-dir", "used", "--resume").says("pass", 0)
    assert (project.folder / "used/baseline/notes.txt").read_text() == "mine"


def test_a_refused_run_leaves_no_earlier_pass_standing(project):
    project.cases()
    ran = project.run("--report-dir", "out")
    project.run("--report-dir", "out", "--dry-run")
    ran.says("pass", 0)
    project.run("--report-dir", "out", "--baseline", "none").refused("there is no baseline")
    assert not {"summary.json", "junit.xml"} & {path.name for path in ran.folder.iterdir()}
    project.wait(project.start("report", "out"), "out").says("pass", 0)


def test_latest_follows_a_run_in_another_folder(project, server):
    project.cases()
    project.run("--report-dir", "first")
    assert not (project.folder / "reports").exists()
    project.run()
    project.run("--report-dir", "out", "--model", "next", "--endpoint", server.url)
    assert "4 cases of next" in project.vlmbias("accept", "reports/latest").out
    project.run("--report-dir", "reports/latest").says("pass", 0)
    assert (project.folder / "reports/latest").resolve() == project.folder / "out"


def test_replies_of_another_endpoint_are_resumed_only_on_the_users_word(project):
    project.cases()
    other, label = Server(), ("--model-revision", "v1")
    there = ("--resume", "--model", "m", "--endpoint", other.url)
    try:
        project.run()
        project.run(*there).refused(f"{other.url} now")
        project.run(*there, "--allow-different-settings").says("pass", 0)
        project.run(*label)
        project.run(*there, *label).says("pass", 0)
    finally:
        other.close()
    assert other.asked == []
