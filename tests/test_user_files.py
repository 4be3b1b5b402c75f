"""Cases and images as people really save them."""

import io
import json
import os
import shutil
import time

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image
from properties import given

from vlmbias.core.errors import UsageError
from vlmbias.core.files import FIXTURES
from vlmbias.sources import image_files, table
from vlmbias.sources.load import load_cases

CLEAN = "image,question,answer,bias\nin/a.png,How many café?,5,4\nin/b.png,Is it?,yes,no\n"
SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";").replace(";5;", ";5,0;").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "title rows": f"sep=,\nOur cases, 2027\n,,,\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n").encode(),
    "spaces and case": CLEAN.replace(",", " , ")
    .replace("image", "IMAGE")
    .replace("yes", "YES")
    .encode(),
    "decomposed accents": CLEAN.replace("é", "e\u0301").encode(),
    "windows paths": CLEAN.replace("in/", ".\\in\\").replace(",5,", ",5.0,").encode(),
    "other order, more columns": (
        b"Bias,format,condition,Answer,Question,Image\n"
        + "4,png,good,5,How many café?,in/a.png\nno,2,worn,yes,Is it?,in/b.png\n".encode()
    ),
    "json lines": (
        '{"Image": "in/a.png", "question": "How many café?", "answer": 5.0, "bias": "4", "id": ""}'
        '\n\n{"image": "in/b.png", "question": "Is it?", "answer": true, "bias": "No"}'
    ).encode(),
}


@pytest.fixture
def read(project):
    project.image("in/a.png", 1), project.image("in/b.png", 2)

    def read(content, conditions=("plain",)):
        path = project.folder / "cases.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_cases([str(path)], conditions=conditions).cases

    return read


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_reads_as_the_clean_one(read, form):
    clean = read(CLEAN)
    assert [(case.truth, case.bias) for case in clean] == [(5, 4), ("yes", "no")]
    assert read(SAVED_AS[form]) == clean


def test_ids_do_not_depend_on_the_row(read):
    header, *rows = CLEAN.splitlines()
    assert read("\n".join([header, *rows[::-1]]))[::-1] == read(CLEAN)


def test_the_examples_agree():
    csv, jsonl = (
        load_cases([str(FIXTURES / "example" / f"cases.{end}")]).cases for end in ("csv", "jsonl")
    )
    assert csv == [case.model_copy(update={"source": "cases"}) for case in jsonl]
    assert [case.control for case in csv] == [False, False, True, False, True]


def test_all_problems_are_listed_at_once_before_anything_is_asked(project, server):
    project.image("a.png", 1)
    project.write("secret.png", "not an image")
    (project.folder / "cut.png").write_bytes((project.folder / "a.png").read_bytes()[:-30])
    rows = [
        "id,image,question,answer,bias",
        "one,a.png,How many?,5,4",
        "one,a.png,And now?,5,4",
        ",gone.png,How many?,lots,4",
        ",secret.png,How many?,5,",
        ",cut.png,How many?,5,",
        ",a.png,,1.000,",
        ",a.png,Is it?,yes,4",
        ",a.png,Well, how many?,5,4",
    ]
    project.write("cases.csv", "\n".join(rows))
    project.run().refused(
        "row 3: repeats the id 'one' of row 2",
        "row 4: answer: 'lots' isn't a whole number",
        "row 4: the image gone.png isn't there",
        "row 5: the image secret.png isn't a PNG, JPEG or WebP",
        "row 6: the image cut.png is damaged",
        "row 7: question: is empty",
        "row 7: answer: '1.000'",
        "row 8: the answer yes and the bias 4",
        "row 9: has more cells than the header",
    )
    assert server.asked == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("image,answer\nin/a.png,5", "these columns: question"),
        ("image,question,answer,Answer\nin/a.png,?,5,6", "'answer' twice"),
        ("image,question,answer\n", "no cases in it"),
        (CLEAN.encode("cp1252"), "line 2, isn't UTF-8"),
        ('{"image": "in/a.png", "question": "?", "answer": 5}\n{"image"', "row 2: isn't JSON"),
        ('{"format": 2, "image": "in/a.png", "question": "?", "answer": 5}', "upgrade vlmbias"),
        ('image,question,answer,points\nin/a.png,?,1,"[[99, 2]]"', "outside the 32x24 image"),
        ('image,question,answer,note\nin/a.png,?,1,"open\nin/b.png,?,2,\n', "quote"),
    ],
)
def test_what_is_unclear_is_refused(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_limits_are_kept(read, monkeypatch):
    monkeypatch.setattr(image_files, "MAX_PIXELS", 100)
    with pytest.raises(UsageError, match="megapixels"):
        read(CLEAN)
    monkeypatch.setattr(table, "MAX_ROWS", 1)
    with pytest.raises(UsageError, match="limit of 1 rows"):
        read(CLEAN)


@given(st.text('ab5,;"\n\r\t{}\0', max_size=30))
def test_no_text_crashes_the_reader(tmp_path_factory, tail):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"image,question,answer\n{tail}")
    with pytest.raises(UsageError):
        load_cases([str(path)])


def test_rows_that_share_an_image_or_a_name_are_one_picture(read, project):
    project.image("in/c.png", 3)
    shutil.copy(project.folder / "in/b.png", project.folder / "in/copy.png")
    rows = [
        "in/a.png,1?,5,p,in/c.png",
        "in/b.png,2?,5,p,",
        "in/copy.png,3?,5,q,",
        "in/c.png,4?,4,,",
    ]
    cases = read("\n".join(["image,question,answer,picture,twin", *rows]))
    assert [case.picture for case in cases] == ["p", "p", "p", "in/c.png"]
    assert cases[0].twin == "in/c.png"


def test_the_instruction_is_added_only_where_there_is_none(read):
    own, bare = read(
        'image,question,answer\nin/a.png,"How many? Say it as {3}.",5\nin/a.png,Is it?,no'
    )
    assert own.prompt == "How many? Say it as {3}."
    assert bare.prompt == "Is it? Answer in curly brackets, e.g., {Yes} or {No}."


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_images_arrive_upright_opaque_and_in_their_colours(project, server):
    turned = Image.new("RGB", (40, 20), "red")
    turned.paste("blue", (20, 0, 40, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    palette = Image.new("P", (20, 40))
    files = [
        (encoded(turned, "JPEG", exif=exif), (255, 0, 0)),
        (encoded(turned, "PNG", exif=exif), (255, 0, 0)),
        (encoded(Image.new("RGBA", (20, 40), (0, 0, 0, 0)), "PNG"), (255, 255, 255)),
        (encoded(palette, "PNG", transparency=0), (255, 255, 255)),
        (encoded(Image.new("LA", (20, 40), (0, 128)), "PNG"), (127, 127, 127)),
        (encoded(Image.new("L", (20, 40), 70), "JPEG"), (70, 70, 70)),
        (encoded(Image.new("CMYK", (20, 40), (255, 0, 255, 0)), "JPEG"), (0, 255, 0)),
        (encoded(Image.fromarray(np.full((40, 20), 257 * 60, np.uint16)), "PNG"), (60, 60, 60)),
        (encoded(Image.new("RGB", (20, 40), (9, 99, 199)), "WEBP", lossless=True), (9, 99, 199)),
    ]
    for n, (content, _) in enumerate(files):
        (project.folder / f"{n}.img").write_bytes(content)
    project.cases(len(files), image=lambda n: f"{n}.img")
    ran = project.run()
    ran.says("pass", 0)
    assert {result["width"] for result in ran.results.values()} == {20}
    for asked in server.asked:
        assert (asked.image.mode, asked.image.size) == ("RGB", (20, 40))
        assert 0x0112 not in asked.image.getexif()
        assert asked.image.getpixel((10, 4)) == pytest.approx(files[asked.number][1], abs=3)


def test_a_title_is_set_above_cases_that_have_a_subject(project, server):
    Image.new("RGB", (300, 100), "blue").save(project.folder / "wide.png")
    project.cases(2, image="wide.png", subject=lambda n: "<Zebra>" * n, points=json.dumps([[5, 5]]))
    ran = project.run("--condition", "title")
    assert "no title for 1 row without a subject" in ran.out
    (asked,) = server.asked
    pixels = np.asarray(asked.image)
    assert (pixels[33:] == (0, 0, 255)).all()
    assert 0.02 < (pixels[:33] < 100).mean() < 0.3
    assert ran.results["c1-title"]["points"] == [[5, 38]]


def test_a_remembered_image_is_read_again_once_it_changes(project, server):
    project.cases(1)
    image = project.folder / "images/0.png"
    time.sleep(2.1)
    project.run()
    before, first = image.stat(), server.asked[0].image.getpixel((0, 0))
    project.image("images/0.png", 1)
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    project.run()
    assert (first, server.asked[0].image.getpixel((0, 0))) == ((0, 0, 90), (1, 0, 90))


def test_a_quote_left_open_in_the_header_is_named(project):
    project.write("cases.csv", 'image,question,answer,"notes\na.png,How many?,5,x\n')
    project.run().refused("row 1", "is a quote left open?")


def test_rows_of_another_condition_are_left_out_aloud(project):
    project.cases(3, condition=lambda n: "title" if n else "plain")
    assert "2 rows left out, for --condition title" in project.run().out
