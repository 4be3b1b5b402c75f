"""The HTML report, driven in real Chromium."""

import shlex
import shutil

import pytest
from playwright.sync_api import expect
from project import Project
from scripted import Server, completion, failure, tool_call

pytestmark = pytest.mark.browser
HOSTILE = "</script><img src=x onerror=\"document.title='pwned'\">[a](http://b.example)\x1b[2J"
POINTS = "[[4, 12], [10, 12], [16, 12], [22, 12], [28, 12]]"


@pytest.fixture(scope="module")
def regression(tmp_path_factory):
    """Of 60 changed pictures, the first 20 of one domain become biased. c60 is their twin."""
    server = Server()
    project = Project(tmp_path_factory.mktemp("regression"), server)
    project.cases(
        61,
        answer=lambda n: 4 if n == 60 else 5,
        domain=lambda n: "dogs" if n < 30 else "cats",
        twin=lambda n: "" if n == 60 else "images/60.png",
        points=lambda n: "" if n == 60 else POINTS,
    )
    project.answer(lambda n: 4 if n == 60 else 5)
    project.run("--snapshot-update").says("pass", 0)

    def script(asked):
        answer = 4 if asked.number < 20 or asked.number == 60 else 5
        text = f"{'zebra ' * (asked.number == 7)}I see {{{answer}}} legs"
        return completion(text, reasoning="Dogs have four.")

    server.script = script
    ran = project.run()
    ran.says("fail", 1)
    yield project, ran
    server.close()


@pytest.fixture
def report(regression, page):
    page.goto((regression[1].folder / "report.html").as_uri())
    expect(page.locator(".card")).to_have_count(36)
    return page


def test_the_first_screen_says_what_went_wrong(report):
    expect(report.locator("h1").filter(has_text="fell from 100.0%")).to_be_in_viewport()
    expect(report.locator("#domains tr", has_text="dogs")).to_contain_text("regressed")
    expect(report.locator("#domains")).to_be_in_viewport(ratio=1)
    expect(report.locator(".card").first).to_contain_text("was ✓ 5")
    expect(report.locator(".causes li", has_text="Bias proper")).to_contain_text("20")
    assert report.evaluate("document.documentElement.scrollWidth") <= 1366


def test_filters_and_search_live_in_the_url(report):
    report.select_option("[name=change]", "regressed")
    expect(report.locator("#matches")).to_have_text("20 cases on 20 pictures")
    report.fill("[name=search]", "ZEBRA")
    expect(report.locator(".card h3")).to_have_text(["images/7.png"])
    report.locator(".card").click()
    expect(report.locator("#case-title")).to_have_text("c7")
    shared = report.context.new_page()
    shared.goto(report.url)
    expect(shared.locator("#case-title")).to_have_text("c7")
    expect(shared.locator("[name=change]")).to_have_value("regressed")
    expect(shared.locator(".card")).to_have_count(1)


def test_keys_move_open_number_and_zoom(report):
    report.keyboard.press("j")
    expect(report.locator(".card").first).to_be_focused()
    report.keyboard.press("j")
    expect(report.locator(".card").nth(1)).to_be_focused()
    report.keyboard.press("Enter")
    expect(report.locator("#case-title")).to_have_text("c1")
    expect(report.locator("#case .element").first).to_be_hidden()
    report.keyboard.press("n")
    expect(report.locator("#case .element:visible")).to_have_text(list("12345"))
    report.keyboard.press("z")
    expect(report.locator("#case .zoomed")).to_have_count(2)
    report.keyboard.press("ArrowRight")
    expect(report.locator("#case-title")).to_have_text("c2")
    report.keyboard.press("Escape")
    expect(report.locator(".card").nth(2)).to_be_focused()


def test_an_opened_case_shows_its_twin_and_a_command_that_works(regression, report):
    project, _ = regression
    report.locator(".card").first.click()
    expect(report.locator("#reply mark")).to_have_text("4")
    expect(report.locator("#case details pre")).to_be_hidden()
    expect(report.locator("#case figcaption").nth(1)).to_contain_text("correct: said 4")
    report.click("#copy")
    expect(report.locator("#copy")).to_have_text("Copied")
    program, *arguments = shlex.split(report.evaluate("navigator.clipboard.readText()"))
    assert (program, list(project.vlmbias(*arguments).results)) == ("vlmbias", ["c0"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_works_after_zipping_with_no_network(regression, page, tmp_path, scheme):
    archive = shutil.make_archive(tmp_path / "artifact", "zip", regression[1].folder)
    shutil.unpack_archive(archive, tmp_path / "moved")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.emulate_media(color_scheme=scheme)
    page.goto((tmp_path / "moved/report.html").as_uri() + "#case=c3", wait_until="networkidle")
    expect(page.locator("#case image")).to_have_count(2)
    assert all(url.startswith((tmp_path / "moved").as_uri()) for url in fetched)
    red = int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
    assert (red < 60) == (scheme == "dark")


def test_hostile_text_stays_text(project, server, page):
    name = "<img src=x onerror=alert(1)>"
    project.cases(2, id=lambda n: f"{name}{n}", domain=name, question=lambda n: f"{name} #{n}?")
    server.script = lambda asked: failure(400, HOSTILE) if asked.number else HOSTILE + " {4}"
    ran = project.run()
    ran.says("incomplete", 3)
    page.on("dialog", lambda _: pytest.fail("a script ran"))
    page.goto((ran.folder / "report.html").as_uri())
    expect(page.locator("#errors")).to_be_in_viewport()
    page.locator(".card").first.click()
    expect(page.locator("#reply")).to_contain_text(HOSTILE[:40])
    assert (page.locator("img[src=x]").count(), page.title()) == (0, "incomplete: m")
    assert "\x1b" not in ran.out
    pasted = (ran.folder / "summary.md").read_text()
    assert "<img" not in pasted
    assert "[a](" not in pasted


def test_private_pictures_can_stay_out(project, page):
    project.cases()
    project.answer(lambda n: 4)
    ran = project.run("--report-images", "none")
    assert not [path for path in ran.folder.rglob("*") if path.suffix in (".png", ".jpeg")]
    page.goto((ran.folder / "report.html").as_uri() + "#case=c0")
    expect(page.locator("#case")).to_contain_text("No image was kept")


def test_crops_and_points_are_drawn(project, server, page):
    project.cases(1, points=POINTS)
    server.script = lambda asked: '[{"point_2d": [125, 500]}, {"point_2d": [500, 50]}]'
    page.goto((project.run("--prompt", "point").folder / "report.html").as_uri() + "#case=c0")
    expect(page.locator("#case .pointed")).to_have_text(["✓", "✕"])
    half = tool_call("crop", '{"left": 0, "top": 0, "right": 16, "bottom": 24}')
    server.script = lambda asked: half if len(asked.body["messages"]) == 1 else "{4}"
    page.goto((project.run("--prompt", "tools").folder / "report.html").as_uri() + "#case=c0")
    expect(page.locator("#case .crops")).to_contain_text("misses a counted element")


def test_diff_and_history_write_the_same_report(regression, page):
    project, ran = regression
    history = project.vlmbias("history", "m", ran.folder, "--report-dir", "history")
    page.goto((history.folder / "report.html").as_uri())
    page.locator("#history a").click()
    expect(page.locator("#matches")).to_have_text("20 cases on 20 pictures")
