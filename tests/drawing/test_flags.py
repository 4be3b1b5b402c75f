"""Every flag's label is checked against a count made from its pixels."""

from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import ndimage

from vlmbias.drawing import flags
from vlmbias.drawing.flags.catalogue import Flag
from vlmbias.drawing.render import render
from vlmbias.drawing.scene import WIDTH

REAL_COUNTS = {
    "usa-stripes": 13,
    "cuba-stripes": 5,
    "puerto_rico-stripes": 5,
    "greece-stripes": 9,
    "malaysia-stripes": 14,
    "liberia-stripes": 11,
    "uruguay-stripes": 9,
    "togo-stripes": 5,
    "european_union-stars": 12,
    "china-stars": 5,
    "australia-stars": 6,
    "new_zealand-stars": 4,
    "honduras-stars": 5,
    "venezuela-stars": 8,
    "cape_verde-stars": 10,
    "cook_islands-stars": 15,
    "micronesia-stars": 4,
    "solomon_islands-stars": 5,
    "samoa-stars": 5,
    "singapore-stars": 5,
    "burundi-stars": 3,
    "syria-stars": 3,
    "sao_tome-stars": 2,
    "comoros-stars": 4,
}
NAMES = [picture.name for picture in flags.pictures(0)]


def scene_of(name, seed):
    return next(picture for picture in flags.pictures(seed) if picture.name == name).draw()


def pixels_of(scene, width, bare=False):
    return np.asarray(render(scene, width, bare=bare), dtype=np.int16)


def points_of(scene, width):
    return [(int(e.y * width / WIDTH), int(e.x * width / WIDTH)) for e in scene.elements]


def difference(pixels, colour):
    red, green, blue = np.abs(pixels - colour).transpose(2, 0, 1)
    return np.maximum(np.maximum(red, green), blue)


def is_star_shaped(region):
    """Solid in the middle, about as wide as high, and with at least five arms."""
    height, width = region.shape
    if region.sum() < 12 or not 0.7 < width / height < 1.4:
        return False
    row, column = ndimage.center_of_mass(region)
    angles = np.linspace(0, 2 * np.pi, 120)

    def around(radius):
        places = [row + radius * np.sin(angles), column + radius * np.cos(angles)]
        return ndimage.map_coordinates(region.astype(float), places, order=1) > 0.5

    core = np.sqrt(region.sum() / np.pi)
    rings = (around(share * core) for share in (0.9, 1, 1.1, 1.2))
    arms = max(np.count_nonzero(ring[1:] & ~ring[:-1]) for ring in rings)
    return around(0.3 * core).all() and arms >= 5


def find_stars(pixels, points):
    """The star-shaped regions in the colour of one star, and the region at each point."""
    labels, _ = ndimage.label(difference(pixels, pixels[points[0]]) < 100, np.ones((3, 3)))
    boxes = enumerate(ndimage.find_objects(labels), start=1)
    stars = [label for label, box in boxes if is_star_shaped(labels[box] == label)]
    return stars, [labels[point] for point in points]


def find_stripes(pixels, points):
    """The runs of one colour down the fly, and the run at each point."""
    backdrop = pixels[0, -1]
    fly = np.flatnonzero((difference(pixels, backdrop) > 20).any(axis=0))[-1] - 5
    column = pixels[:, fly].tolist()
    runs = [list(rows) for _, rows in groupby(range(len(column)), key=column.__getitem__)]
    stripes = [rows for rows in runs if len(rows) > 3 and column[rows[0]] != backdrop.tolist()]
    heights = [len(rows) for rows in stripes]
    assert max(heights) - min(heights) <= 2, "an odd stripe would give the change away"
    hit = [
        rows[0]
        for row, x in points
        for rows in stripes
        if row in rows and pixels[row, x].tolist() == column[row]
    ]
    return [rows[0] for rows in stripes], hit


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("seed", "width", "bare"), [(0, 384, False), (1, 384, False), (2, 768, False), (3, 384, True)]
)
def test_the_pixels_show_one_thing_at_each_element_and_no_others(name, seed, width, bare):
    scene = scene_of(name, seed)
    find = find_stars if "-stars-" in name else find_stripes
    found, at_elements = find(pixels_of(scene, width, bare), points_of(scene, width))
    assert len(found) == len(scene.elements)
    assert sorted(at_elements) == found


def test_counts_differ_from_the_real_flags_by_what_their_names_say():
    for picture in flags.pictures(0):
        flag, _, change = picture.name.rpartition("-")
        offset = int(change.replace("same", "0").replace("plus", "").replace("minus", "-"))
        assert len(picture.draw().elements) == REAL_COUNTS[flag] + offset, picture.name
        assert f"exactly {REAL_COUNTS[flag]} " in picture.bare_questions.identify


def test_no_fixed_offset_is_right_on_over_half_of_the_changed_flags():
    offsets = Counter(p.name.rpartition("-")[2] for p in flags.pictures(0) if p.twin)
    assert offsets.total() >= 40
    assert max(offsets.values()) <= offsets.total() / 2


def test_a_seed_changes_every_picture_and_no_name():
    for one, other in zip(flags.pictures(1), flags.pictures(2), strict=True):
        assert one.name == other.name
        assert one.draw() == one.draw()
        assert render(one.draw(), 64).tobytes() != render(other.draw(), 64).tobytes()


PLAIN = {"name": "Nowhere", "size": [3, 2], "bands": ["#ff0000", "#ffffff"], "changes": [1]}
STRIPES = {"stripes": {"count": 3}}
LAYOUT = {"kind": "placed", "real": [[1, 1]], "changed": [[[1, 1], [2, 1]]]}
STARS = {"stars": {"colour": "#000000", "radius": 0.2, "layout": LAYOUT}}
STAR_EMBLEM = {"kind": "star", "colour": "#000000", "at": [1, 1], "radius": 0.2}


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({}, "either stars or stripes"),
        (STARS | STRIPES, "either stars or stripes"),
        (STARS | {"emblems": [STAR_EMBLEM]}, "seen but not counted"),
        (STARS | {"changes": [2]}, "no layout has 3 stars"),
        (STARS | {"weights": [1]}, "one weight for each band"),
        (STRIPES | {"bands": ["#ff0000", "#ffffff", "#ff0000"]}, "they merge"),
        (STRIPES | {"changes": [-3]}, "nothing to count"),
        (STRIPES | {"changes": [0]}, "differ from 0"),
    ],
)
def test_an_entry_that_would_be_mislabelled_is_refused(entry, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Flag.model_validate(PLAIN | entry)
