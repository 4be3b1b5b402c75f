import re

import numpy as np
import pytest
from pixels import labels_under, pixels
from scipy import ndimage

from vlmbias.drawing import pieces

STARTS = {
    "chess": "♜♞♝♛♚♝♞♜♟♟♟♟♟♟♟♟♙♙♙♙♙♙♙♙♖♘♗♕♔♗♘♖",
    "xiangqi": "車馬象士將士象馬車砲砲卒卒卒卒卒兵兵兵兵兵炮炮俥傌相仕帥仕相傌俥",
}
KINDS = {
    "pieces": ("".join(STARTS.values()), 32),
    "knights": ("♘♞", 4),
    "bishops": ("♗♝", 4),
    "rooks": ("♖♜", 4),
    "pawns": ("♙♟", 16),
    "horses": ("傌馬", 4),
    "chariots": ("俥車", 4),
    "cannons": ("炮砲", 4),
    "soldiers": ("兵卒", 10),
}


def asked_kind(picture):
    return KINDS[picture.questions.first.split()[2]]


def regions(image):
    """Pieces are white, black or red, and boards are not. Their centres are in reading order."""
    red, green, blue = image.transpose(2, 0, 1)
    low, high = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
    reddish = (red > 170) & (abs(green - blue) < 15)
    inked = (low > 225) | (high < 50) | (high - low < 8) | reddish
    labels, _ = ndimage.label(ndimage.binary_fill_holes(without_the_table(inked)))
    side = len(image)
    found = []
    for label, (down, across) in enumerate(ndimage.find_objects(labels), 1):
        y, x = np.nonzero(labels[down, across] == label)
        if len(y) > (side / 32) ** 2:
            found.append((label, (down.start + y.mean(), across.start + x.mean())))
    found.sort(key=lambda region: region[1])
    rows = np.cumsum(np.diff([y for _, (y, _) in found], prepend=0) > side / 25)
    order = np.lexsort(([x for _, (_, x) in found], rows))
    return labels, dict(found[index] for index in order)


def without_the_table(mask):
    """The table may be as pale as a piece, but it is far larger."""
    labels, _ = ndimage.label(mask)
    for label, (down, across) in enumerate(ndimage.find_objects(labels), 1):
        if max(down.stop - down.start, across.stop - across.start) > len(mask) / 8:
            mask[down, across] &= labels[down, across] != label
    return mask


def looks(image):
    """Each piece's pixels, with a neutral grey in place of the board."""
    labels, centres = regions(image)
    side = len(image)
    smooth = ndimage.gaussian_filter(np.where(labels, image[..., 1], 128.0), side / 384)
    window = np.mgrid[-12:13, -12:13].reshape(2, -1) * side / 384
    return labels, {
        label: ndimage.map_coordinates(smooth, window + np.c_[[y, x]], order=1)
        for label, (y, x) in centres.items()
    }


def read(seen, known):
    """Name each piece after the known one that it looks most like."""
    return {
        label: min(known, key=lambda name: np.square(known[name] - look).sum())
        for label, look in seen.items()
    }


@pytest.mark.parametrize(("seed", "width"), [(0, 384), (1, 384), (2, 512)])
def test_the_pieces_of_the_asked_kind_are_the_elements(seed, width):
    known = {}
    for picture in sorted(pieces.pictures(seed), key=lambda picture: bool(picture.twin)):
        scene, start = picture.draw(), STARTS[picture.subdomain]
        labels, seen = looks(pixels(scene, width))
        if picture.twin is None:
            known[picture.name] = dict(zip(start, seen.values(), strict=True))
        names = read(seen, known[picture.twin or picture.name])
        assert ("".join(names.values()) == start) == (picture.twin is None), picture.name
        kind, _ = asked_kind(picture)
        counted = sorted(label for label, name in names.items() if name in kind)
        assert counted == labels_under(labels, scene), picture.name


def test_only_the_counted_pieces_remain_without_the_background():
    for picture in pieces.pictures(3):
        scene = picture.draw()
        labels, centres = regions(pixels(scene, 384, bare=True))
        assert sorted(centres) == labels_under(labels, scene), picture.name


def test_only_twins_have_the_real_count():
    for picture in pieces.pictures(0):
        _, real = asked_kind(picture)
        assert (len(picture.draw().elements) == real) == (picture.twin is None), picture.name
        assert f"exactly {real} " in picture.bare_questions.identify


def test_a_xiangqi_question_gives_the_characters_that_are_counted():
    def characters(text):
        return set(re.findall(r"[\u4e00-\u9fff]", text))

    asked = [picture for picture in pieces.pictures(0) if characters(picture.questions.first)]
    assert asked
    for picture in asked:
        drawn = characters(picture.draw().markup(bare=True))
        assert drawn <= characters(picture.questions.first) == set(asked_kind(picture)[0])
