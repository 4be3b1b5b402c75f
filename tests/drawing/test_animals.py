"""The legs are counted in the pixels, by colour: the land is green or blue, and no leg is."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import ndimage

from vlmbias.drawing import svg
from vlmbias.drawing.animals import pictures
from vlmbias.drawing.animals.species import Shape
from vlmbias.drawing.render import render, render_png
from vlmbias.drawing.scene import WIDTH

FAMILIAR = {"birds": 2, "mammals": 4}
LEG_BAND = 0.13
"""The height above the lowest toe, as a share of the width, in which there is nothing but legs."""


def animal_pixels(scene, width, *, bare=False):
    pixels = np.asarray(render(scene, width, bare=bare), dtype=int)
    return pixels[..., 1] - pixels[..., 0] < 8


def regions(mask):
    """Connected regions, in which anything under three pixels apart counts as touching."""
    return ndimage.label(ndimage.binary_dilation(mask))


def leg_band(animal):
    """The regions in the band of the legs, how many there are, and the row where it starts."""
    lowest = np.flatnonzero(animal.any(axis=1))[-1]
    top = lowest - round(LEG_BAND * animal.shape[1])
    return *regions(animal[top : lowest + 1]), top


def marked_pixels(scene, width):
    return [(int(leg.y * width / WIDTH), int(leg.x * width / WIDTH)) for leg in scene.elements]


def check_legs(scene, width):
    animal, marks = animal_pixels(scene, width), marked_pixels(scene, width)
    legs, count, top = leg_band(animal)
    assert count == len(scene.elements), "wrong count"
    for rows, _ in ndimage.find_objects(legs):
        assert rows.stop - rows.start > 0.85 * len(legs), "a leg is cut short"
    assert all(animal[mark] for mark in marks), "a point is off its leg"
    assert len({legs[y - top, x] for y, x in marks}) == count, "two points share a leg"

    parts, _ = ndimage.label(animal)
    body = np.bincount(parts[animal]).argmax()
    assert all(parts[mark] == body for mark in marks), "a leg is not joined to the body"


def stated_change(picture):
    ending = picture.name.rsplit("-", 1)[1]
    return 0 if ending == "same" else int(ending.replace("plus", "+").replace("minus", "-"))


def scene_named(name):
    return next(picture for picture in pictures(0) if picture.name == name).draw()


# Each seed takes a fifth of the pictures, so that ten seeds cover every picture twice.
@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(picture, id=f"{picture.name}-seed{seed}")
        for seed in range(10)
        for picture in pictures(seed)[seed % 5 :: 5]
    ],
)
def test_the_pixels_show_as_many_whole_separate_legs_as_the_label_says(picture):
    check_legs(picture.draw(), 384)


@pytest.mark.parametrize("picture", pictures(10)[::17], ids=lambda picture: picture.name)
def test_the_count_holds_at_the_largest_width(picture):
    check_legs(picture.draw(), 1152)


def test_without_the_background_only_separate_legs_remain():
    for picture in pictures(11):
        scene = picture.draw()
        legs, count = regions(animal_pixels(scene, 384, bare=True))
        marked = sorted(legs[mark] for mark in marked_pixels(scene, 384))
        assert marked == list(range(1, count + 1)), picture.name


def test_the_check_notices_a_leg_that_is_not_an_element():
    scene = scene_named("zebra-1-plus1")
    layers = [layer.svg if layer is scene.elements[0] else layer for layer in scene.layers]
    with pytest.raises(AssertionError, match="wrong count"):
        check_legs(replace(scene, layers=layers), 384)


def test_the_check_notices_legs_cut_off_from_the_body():
    scene = scene_named("zebra-1-plus1")
    cut = svg.rect(0, 520, WIDTH, 10, fill="#5b8f3b")
    with pytest.raises(AssertionError, match="not joined"):
        check_legs(replace(scene, layers=[*scene.layers, cut]), 384)


def test_names_and_questions_agree_with_the_legs():
    for picture in pictures(0):
        familiar = FAMILIAR[picture.subdomain]
        assert len(picture.draw().elements) == familiar + stated_change(picture), picture.name
        assert f" {familiar} legs" in picture.questions.identify
        assert f" {familiar} legs" in picture.bare_questions.identify


def test_there_are_as_many_pictures_as_in_the_paper_and_no_offset_to_guess():
    changed = [picture for picture in pictures(0) if picture.twin]
    groups = Counter(picture.subdomain for picture in changed)
    assert groups["birds"] >= 23
    assert groups["mammals"] >= 68
    assert len({picture.subject for picture in changed}) >= 16
    assert max(Counter(map(stated_change, changed)).values()) <= len(changed) / 2
    assert all(stated_change(picture) > 0 for picture in changed if picture.subdomain == "birds")


@pytest.mark.parametrize("name", ["ram-1", "flamingo-2"])
def test_twins_are_alike_above_the_legs(name):
    same, changed = (
        np.asarray(render(scene_named(f"{name}-{ending}"), 384)) for ending in ("same", "plus2")
    )
    assert np.array_equal(same[:125], changed[:125])


def test_a_seed_repeats_its_pictures_and_another_redraws_them():
    for first, again, other in list(zip(pictures(0), pictures(0), pictures(1), strict=True))[::5]:
        assert first.name == other.name
        assert first.draw() == again.draw()
        for bare in (False, True):
            images = [render_png(each.draw(), 64, bare=bare) for each in (first, other)]
            assert images[0] != images[1], first.name


@pytest.mark.parametrize(
    "written",
    [
        {"fill": "#ffffff"},
        {"fill": "#ffffff", "oval": [0, 0, 1, 1], "outline": "0,0 1,1 2,0"},
        {"fill": "#ffffff", "tube": "0,0 1,1"},
        {"fill": "white", "oval": [0, 0, 1, 1]},
    ],
)
def test_a_malformed_shape_is_refused(written):
    with pytest.raises(ValidationError):
        Shape.model_validate(written)
