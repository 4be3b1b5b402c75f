"""Every logo's label is checked against a count made from its pixels."""

from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from vlmbias.drawing import logos
from vlmbias.drawing.render import render
from vlmbias.drawing.scene import WIDTH

REAL_COUNTS = {"audi": 4, "mercedes": 3, "maserati": 3, "adidas": 3, "nike": 1}
NAMES = [picture.name for picture in logos.pictures(0)]


def brand_of(name):
    return name.partition("-")[0]


def scene_of(name, seed):
    return next(picture for picture in logos.pictures(seed) if picture.name == name).draw()


def pixels_of(scene, width, bare=False):
    return np.asarray(render(scene, width, bare=bare), dtype=np.int16)


def points_of(scene, width):
    return [(int(e.y * width / WIDTH), int(e.x * width / WIDTH)) for e in scene.elements]


def regions(mask, smallest=1):
    """A label for each pixel, and the labels of the regions that aren't specks."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(labels.ravel())
    return labels, [label for label in range(1, len(sizes)) if sizes[label] >= smallest]


def holes(shape):
    return len(regions(ndimage.binary_fill_holes(shape) & ~shape, smallest=8)[1])


def count_rings(badge):
    # Each ring encloses one hole, and each overlap another.
    return (holes(badge) + 1) / 2


def count_star_points(badge):
    """Cuts away the hub and the ring, so that each point is left on its own."""
    rows, columns = np.nonzero(badge)
    row, column = ndimage.center_of_mass(badge)
    reach = np.hypot(rows - row, columns - column)
    keep = (reach > 0.35 * reach.max()) & (reach < 0.7 * reach.max())
    points = np.zeros_like(badge)
    points[rows[keep], columns[keep]] = True
    return len(regions(points, smallest=4)[1])


def count_prongs(badge):
    return len(regions(badge[: len(badge) // 2], smallest=8)[1])


BADGE_COUNTERS = {"audi": count_rings, "mercedes": count_star_points, "maserati": count_prongs}


def count_on_car(brand, pixels, points):
    """The badge is whatever bright metal hangs together with one of its parts."""
    labels, _ = regions(pixels[..., 1] > 110)
    (label,) = {labels[point] for point in points}
    assert label, "the elements' points lie off the badge"
    box = ndimage.find_objects(labels)[label - 1]
    return BADGE_COUNTERS[brand](labels[box] == label)


def count_on_shoe(pixels, points):
    """Patches anywhere in the picture that have the colour of one mark."""
    red, green, blue = np.abs(pixels - pixels[points[0]]).transpose(2, 0, 1)
    labels, marks = regions(red + green + blue < 12, smallest=red.size / 2000)
    assert sorted(labels[point] for point in points) == marks
    return len(marks)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("seed", "width", "bare"), [(0, 384, False), (1, 384, False), (2, 512, False), (3, 384, True)]
)
def test_the_pixels_show_as_many_parts_as_there_are_elements(name, seed, width, bare):
    scene, brand = scene_of(name, seed), brand_of(name)
    pixels, points = pixels_of(scene, width, bare), points_of(scene, width)
    if brand in BADGE_COUNTERS:
        assert count_on_car(brand, pixels, points) == len(scene.elements)
    else:
        assert count_on_shoe(pixels, points) == len(scene.elements)
    assert len(set(points)) == len(points)


def test_counts_differ_from_the_real_logos_by_what_their_names_say():
    for picture in logos.pictures(0):
        change = picture.name.rpartition("-")[2]
        offset = int(change.replace("same", "0").replace("plus", "").replace("minus", "-"))
        real = REAL_COUNTS[brand_of(picture.name)]
        assert len(picture.draw().elements) == real + offset > 0, picture.name


def test_a_twin_differs_only_in_its_logo():
    scenes = {picture.name: picture.draw() for picture in logos.pictures(4)}
    for picture in logos.pictures(4):
        if picture.twin:
            changed, twin = (pixels_of(scenes[name], 64) for name in (picture.name, picture.twin))
            assert 0 < (changed != twin).any(axis=2).mean() < 0.1, picture.name


def test_no_fixed_offset_is_right_on_over_half_of_the_changed_logos():
    offsets = Counter(p.name.rpartition("-")[2] for p in logos.pictures(0) if p.twin)
    assert offsets.total() >= 69
    assert max(offsets.values()) <= offsets.total() / 2


def test_only_the_identifying_question_names_the_brand():
    for picture in logos.pictures(0):
        assert picture.subject in picture.questions.identify
        assert picture.subject not in picture.questions.first + picture.questions.second


def test_a_seed_changes_every_picture_and_no_name():
    for one, other in zip(logos.pictures(1), logos.pictures(2), strict=True):
        assert one.name == other.name
        assert one.draw() == one.draw()
        assert render(one.draw(), 32).tobytes() != render(other.draw(), 32).tobytes()
