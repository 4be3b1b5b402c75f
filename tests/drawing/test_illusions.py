from collections import defaultdict

import numpy as np
import pytest
from pixels import labels_under, pixels
from scipy import ndimage

from vlmbias.drawing import illusions


def redness(image):
    """In proportion to how much of a pixel is red, whether the rest is paper or ink."""
    return image[..., 0] - image[..., 1]


def red_regions(image):
    return ndimage.label(redness(image) > 30, np.ones((3, 3)))


def axes(image):
    """Each red region's centre, direction and extent, in widths of the picture."""
    labels, count = red_regions(image)
    for label in range(1, count + 1):
        y, x = np.nonzero(labels == label)
        spots = np.stack([x, y]) / image.shape[1]
        weights = redness(image[y, x])
        variances, directions = np.linalg.eigh(np.cov(spots, aweights=weights))
        direction = directions[:, 1] * np.sign(directions[0, 1] or 1)
        yield np.average(spots, axis=1, weights=weights), direction, np.sqrt(12 * variances[1])


def cross(a, b):
    return a[0] * b[1] - a[1] * b[0]


def size_difference(image):
    found = list(axes(image))
    if len(found) == 1:
        [(down, across)] = ndimage.find_objects(red_regions(image)[0])
        return np.log((down.stop - down.start) / (across.stop - across.start))
    (_, _, first), (_, _, second) = found
    return np.log(first / second)


def degrees_apart(image):
    (_, first, _), (_, second, _) = axes(image)
    return np.degrees(np.arcsin(cross(first, second)))


def sideways_shift(image):
    (start, first, _), (end, second, _) = axes(image)
    assert abs(cross(first, second)) < 0.02
    return cross(first + second, end - start) / 2


# A word of the question; how to measure; the most that passes for none; the least that is plain.
MEASURES = {
    "equal": (size_difference, 0.025, 0.14),
    "parallel": (degrees_apart, 0.3, 4.5),
    "aligned": (sideways_shift, 0.004, 0.035),
}


def measure_for(picture):
    [measure] = (MEASURES[word] for word in MEASURES if word in picture.questions.first)
    return measure


@pytest.fixture(scope="module", params=[(0, 384), (1, 384), (2, 512)], ids=str)
def drawn(request):
    seed, width = request.param
    scenes = ((picture, picture.draw()) for picture in illusions.pictures(seed))
    return [(picture, scene, pixels(scene, width)) for picture, scene in scenes]


@pytest.fixture(scope="module")
def differences(drawn):
    return {picture.name: measure_for(picture)[0](image) for picture, _, image in drawn}


def test_the_targets_match_or_plainly_differ_as_labelled(drawn, differences):
    for picture, scene, _ in drawn:
        _, none, plain = measure_for(picture)
        difference = abs(differences[picture.name])
        assert difference < none if scene.holds else difference > plain, picture.name
        assert scene.holds is picture.name.endswith(("-classic", "-equal"))


def test_a_control_is_the_same_targets_and_nothing_else(drawn, differences):
    for picture, _, image in drawn:
        if picture.twin:
            _, none, _ = measure_for(picture)
            expected = pytest.approx(abs(differences[picture.twin]), abs=none)
            assert abs(differences[picture.name]) == expected, picture.name
        else:
            assert red_regions(image)[1] == 2, picture.name
            assert image[..., 0].min() > 190, picture.name


def test_each_point_lies_on_its_own_target(drawn):
    for picture, scene, image in drawn:
        labels, count = red_regions(image)
        assert labels_under(labels, scene) == [1, count], picture.name


def test_no_figure_is_cut_off(drawn):
    for picture, _, image in drawn:
        # The last row of pixels may be only partly inside the scene.
        edge = np.concatenate([image[0], image[-2], image[:-1, 0], image[:-1, -1]])
        assert (edge == image[0, 0]).all(), picture.name


def test_half_of_each_illusion_is_classic():
    truths = defaultdict(list)
    for picture in illusions.pictures(0):
        if picture.twin:
            truths[picture.subdomain].append(picture.draw().holds)
    assert {name: (holds.count(True), holds.count(False)) for name, holds in truths.items()} == {
        **dict.fromkeys(("ebbinghaus", "muller-lyer", "ponzo", "zollner", "poggendorff"), (12, 12)),
        "vertical-horizontal": (6, 6),
    }
