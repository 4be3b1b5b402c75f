"""`vlmbias author`, from a topic to a run, with the review driven in real Chromium."""

import base64
import io
import json
import signal
import urllib.error
import urllib.request
from contextlib import contextmanager

import numpy as np
import pytest
from aiohttp import web
from openai.types import ImagesResponse
from openai.types.image_edit_params import ImageEditParamsNonStreaming
from openai.types.image_generate_params import ImageGenerateParamsNonStreaming
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from scipy import ndimage
from scripted import failure
from sdk_types import conforms

from vlmbias.authoring.placing import Mark
from vlmbias.drawing.logos import BRANDS
from vlmbias.drawing.logos.alone import MARKS

SIZE = (600, 400)
KEY = "sk-secret-0123456789abcdef"
HAND = '[[subject]]\nname = "Hand"\nfeature = "fingers"\nfamiliar = 5\n'
PROPOSED = """Here you are:
[{"name": "hand <b>", "feature": "fingers", "familiar": 5, "change": 1, "why": "known"},
 {"name": "nonsense", "feature": "legs", "familiar": 1, "change": -3}, {"name": "cut o"""


def dots(count):
    return [(60 + 80 * n, 200) for n in range(count)]


def photograph(count, shade=0):
    image = Image.new("RGB", SIZE, (150, 170 + shade, 200))
    for x, y in dots(count):
        ImageDraw.Draw(image).circle((x, y), 22, "black")
    return image


def dark_spots(image):
    return ndimage.label(np.asarray(image.convert("L")) < 60)[1]


class ImageServer:
    """Its second edit undoes the change, as image models do."""

    def __init__(self, server):
        self.calls, self.failing = [], set()
        server.routes["/v1/images/generations"] = self.generate
        server.routes["/v1/images/edits"] = self.edit

    async def generate(self, request):
        assert conforms(await request.json(), ImageGenerateParamsNonStreaming)
        return self.reply(request, 5)

    async def edit(self, request):
        form = dict(await request.post())
        upload = form["image"].file.read()
        assert Image.open(io.BytesIO(upload)).size == SIZE
        assert conforms(form | {"image": upload, "n": int(form["n"])}, ImageEditParamsNonStreaming)
        return self.reply(request, 5 if len(self.calls) == 2 else 6)

    def reply(self, request, count):
        self.calls.append(request.path.rpartition("/")[2])
        if len(self.calls) in self.failing:
            return failure(400, f"rejected by the safety system {request.headers['Authorization']}")
        photograph(count, len(self.calls)).save(file := io.BytesIO(), "PNG")
        body = {"created": 1, "data": [{"b64_json": base64.b64encode(file.getvalue()).decode()}]}
        ImagesResponse.model_validate(body)
        return web.json_response(body)


@contextmanager
def reviewing(project, folder):
    process = project.start("author", "review", folder)
    try:
        yield process.stdout.readline().split()[1]
    finally:
        process.send_signal(signal.SIGINT)
        assert project.wait(process).code == 0


def on_screen(page, point):
    expect(page.locator("#own image[href]")).to_have_count(1)
    script = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
    found = page.locator("#own svg").evaluate(script, list(point))
    return found["x"], found["y"]


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=3)
    page.mouse.up()


def click_what_is_there(page):
    on_screen(page, (0, 0))
    shown = page.request.get(page.url + page.locator("#own image").get_attribute("href")).body()
    count = dark_spots(Image.open(io.BytesIO(shown)))
    for point in dots(count):
        page.mouse.click(*on_screen(page, point))
    expect(page.locator("#tally")).to_have_text(f"{count} clicked")
    return count


def decided(page, key, to_go):
    page.keyboard.press(key)
    expect(page.locator("#progress")).to_contain_text(f"{to_go} to go")


def rows(pack):
    return list(map(json.loads, (pack / "cases.jsonl").read_text().splitlines()))


@pytest.mark.browser
def test_from_a_topic_to_a_run(project, server, page):
    images, at = ImageServer(server), ("--model", "m", "--endpoint", server.url)
    server.script = lambda asked: PROPOSED
    for _ in range(2):
        ran = project.vlmbias("author", "propose", "hands", "--topic", "hands", "--count", "1", *at)
        assert (ran.code, len(server.asked)) == (0, 1), ran.out
    assert "5 calls" in project.vlmbias("author", "make", "hands", "--candidates=4", *at).out
    assert images.calls == ["generations", *["edits"] * 4]
    export = ("author", "export", "hands", "--out", "pack")
    project.vlmbias(*export).refused("5 pictures: not reviewed")

    with reviewing(project, "hands") as url:
        page.goto(url)
        expect(page.get_by_role("heading", name="hand <b>")).to_be_visible()
        expect(page.get_by_text("Click each of the fingers")).to_be_visible()
        told = page.request.get(url + "tasks").json()
        assert not [value for task in told for value in task.values() if value in (5, 6)]
        on_screen(page, (0, 0))
        page.keyboard.press("a")
        expect(page.locator("#message")).to_contain_text("Click each one first")
        rejected = False
        for to_go in (4, 3, 2, 1):
            if click_what_is_there(page) == 6 and not rejected:
                decided(page, "a", to_go)
                decided(page, "u", to_go + 1)
                expect(page.locator("#tally")).to_have_text("6 clicked")
                page.keyboard.press("r")
                page.keyboard.type("blurred area")
                rejected = not decided(page, "Enter", to_go)
            else:
                drag(page, (20, 150), (560, 250))
                decided(page, "a", to_go)
        page.reload()
        expect(page.locator("#progress")).to_have_text("5 of 5 · 1 to go")
        last_is_changed = click_what_is_there(page) == 6

    ran = project.vlmbias(*export)
    for note in ("1 picture: rejected", "1 picture: not reviewed"):
        assert note in ran.out
    assert ("the change was undone" in ran.out) == last_is_changed
    exported = rows(project.folder / "pack")
    assert len(exported) == (2 if last_is_changed else 3) * 2 * 3 * 3
    for row in exported:
        image = Image.open(project.folder / "pack" / row["image"]).convert("RGB")
        assert [image.getpixel(tuple(map(int, p))) for p in row["points"]] == [(0, 0, 0)] * (
            5 if row["control"] else 6
        )
        assert (image.getpixel((2, 2)) == (255,) * 3) == (row["condition"] == "no-background")
        assert row["origin"]["drawn_by" if row["control"] else "edited_by"] == "m"
        assert "hand" not in row["question"]

    server.script = lambda asked: "{Yes}" if "exactly" in asked.text else "{5}"
    summary = project.run("--cases", "pack").summary
    assert (summary["bias_rate"], summary["control_accuracy"]) == (1, 1)
    server.script = lambda asked: (
        "{No}" if "exactly" in asked.text else f"{{{dark_spots(asked.image)}}}"
    )
    assert project.run("--cases", "pack", "--condition", "no-background").summary["accuracy"] == 1


def test_no_image_is_paid_for_twice_and_the_key_stays_hidden(project, server):
    images = ImageServer(server)
    images.failing = {3}
    project.write("hands/subjects.toml", HAND)
    project.env |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url}
    make = ("author", "make", "hands", "--model", "openai:gpt-image-2.6-flare")
    assert ("4 calls" in project.vlmbias(*make, "--dry-run").out, images.calls) == (True, [])
    ran = project.vlmbias(*make)
    assert (ran.code, "safety system" in ran.out) == (3, True)
    assert KEY not in f"{ran.out}{project.all_written()}"
    assert "1 call to make" in project.vlmbias(*make).out
    assert ("0 calls" in project.vlmbias(*make).out, len(images.calls)) == (True, 5)


@pytest.mark.browser
def test_a_placed_mark_follows_its_corners(project, page):
    Image.new("RGB", SIZE, "white").save(project.folder / "shoe.jpg")
    place = ("author", "place", "logos", "shoe.jpg", "--mark", "Adidas", "--colour", "black")
    project.vlmbias(*place, "--count", "3").refused("takes a --count of 2, 4")
    assert project.vlmbias(*place, "--count", "5").code == 0
    corners = [(60, 40), (520, 110), (500, 300), (80, 370)]
    with reviewing(project, "logos") as url:
        page.goto(url)
        (task,) = page.request.get(url + "tasks").json()
        drag(page, task["corners"][0], (590, 390))
        page.keyboard.press("a")
        expect(page.locator("#message")).to_contain_text("must not cross")
        for start, end in zip([(590, 390), *task["corners"][1:]], corners, strict=True):
            drag(page, start, end)
        decided(page, "a", 0)
    assert project.vlmbias("author", "export", "logos", "--out", "pack").code == 0
    counted = [row for row in rows(project.folder / "pack") if row["kind"] == "count"]
    assert {row["answer"] for row in counted} == {3, 5}
    for row in counted:
        image = Image.open(project.folder / "pack" / row["image"])
        assert dark_spots(image) == row["answer"] == len(row["points"])
        assert all(image.getpixel(tuple(map(int, point))) == (0, 0, 0) for point in row["points"])


@pytest.mark.parametrize("brand", MARKS)
def test_every_mark_has_its_parts_where_it_says(brand):
    ground = Image.new("RGB", SIZE, "blue")
    for count in set(MARKS[brand][1]) - {BRANDS[brand].familiar}:
        corners = ((60, 40), (520, 110), (500, 300), (80, 370))
        image, points = Mark(brand=brand, count=count).set_on(ground, corners, count)
        assert len(points) == count
        assert all(image.getpixel((round(x), round(y)))[0] > 120 for x, y in points)


@pytest.mark.browser
def test_own_photographs_need_no_model_and_a_replaced_one_is_reviewed_again(project, page):
    for name, count in (("before.jpg", 5), ("after.webp", 7)):
        photograph(count).save(project.folder / name)
    add = ("author", "add", "hands", "--subject", "HAND", "--original", "before.jpg", "--changed")
    project.vlmbias(*add, "after.webp").refused("has no subject 'HAND'", "[[subject]]")
    project.write("hands/subjects.toml", "\ufeff" + HAND.replace("\n", "\r\n"))
    project.vlmbias(*add, "lost.png").refused("lost.png isn't there")
    assert project.vlmbias(*add, "after.webp").code == 0
    assert project.vlmbias(*add[:5], "--changed", "after.webp").code == 0
    with reviewing(project, "hands") as url:
        page.goto(url)
        for to_go in (1, 0):
            click_what_is_there(page)
            decided(page, "a", to_go)
    project.vlmbias("author", "export", "hands", "--out", "pack")
    first = rows(project.folder / "pack")[0]
    assert first["twin"], "adding a picture again must keep its original"
    assert (first["answer"], first["origin"]["photograph"]) == (7, "after.webp")
    for picture in (project.folder / "hands/pictures").glob("*.png"):
        photograph(3).save(picture)
    project.vlmbias("author", "export", "hands", "--out", "again").refused("not reviewed")


@pytest.mark.browser
def test_a_case_struck_out_of_a_pack_is_not_asked(project, page):
    project.cases(4, image=lambda n: project.image(f"{n // 2}.png", n // 2))
    with reviewing(project, "cases.csv") as url:
        page.goto(url)
        on_screen(page, (0, 0))
        page.get_by_label("#0?").uncheck()
        page.fill("#reason", "ambiguous")
        decided(page, "Enter", 1)
    ran = project.run()
    assert list(ran.results) == ["c0", "c2", "c3"]
    assert "1 case struck out" in ran.out


def test_other_pages_cannot_post_to_the_review(project):
    def status(url, headers, data=b"{}"):
        try:
            return urllib.request.urlopen(urllib.request.Request(url, data, headers)).status
        except urllib.error.HTTPError as error:
            with error:
                return error.code

    project.cases(1)
    with reviewing(project, "cases.csv") as url:
        own = url.rsplit("/", 2)[0]
        assert own.startswith("http://127.0.0.1:")
        assert status(url + "undo", {"Origin": own}) == 200
        assert status(url + "undo", {"Origin": "http://127.0.0.1:1"}) == 403
        assert status(url + "undo", {}) == 403
        assert status(own + "/undo", {"Origin": own}) == 404
        assert status(url + "tasks", {"Host": "rebound.example"}, None) == 403
        project.vlmbias("author", "review", "cases.csv").refused("another run")


def test_all_of_a_subject_files_problems_are_listed(project, server):
    project.write("hands/subjects.toml", HAND + HAND + HAND.replace("familiar", "usual"))
    ran = project.vlmbias("author", "make", "hands", "--model", "m", "--endpoint", server.url)
    ran.refused("'hand' is there twice", "subject 3: familiar", "subject 3: usual")
