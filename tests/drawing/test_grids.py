import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pixels import brightness, labels_under, pixels, vertical_lines
from scipy import ndimage

from vlmbias.drawing import grids

TOP_ROWS = {
    6: "123321",
    7: "1234321",
    8: "12344321",
    9: "123454321",
    10: "1234554321",
    11: "12345654321",
    12: "123456654321",
}


def asked_cell(question):
    letter, number = re.search(r"cell ([A-Z])(\d+)", question).groups()
    return int(number) - 1, ord(letter) - ord("A")


def borders(light):
    ruled = light < light[0, 0] - 35
    return vertical_lines(ruled), vertical_lines(ruled.T)


def marks_by_cell(light):
    """The regions of ink, and the numbers of those in each cell, row by row."""
    xs, ys = borders(light)
    labels, _ = ndimage.label(light < 130, np.ones((3, 3)))
    cells = [[[] for _ in xs[1:]] for _ in ys[1:]]
    for label, (down, across) in enumerate(ndimage.find_objects(labels), 1):
        if across.start > xs[0] and down.start > ys[0]:
            cells[ys.searchsorted(down.start) - 1][xs.searchsorted(across.start) - 1].append(label)
    return labels, cells


def is_round(light, labels, label):
    """Of all shapes with one area, a disc has the least moment of inertia."""
    y, x = np.nonzero(labels == label)
    box = np.s_[y.min() - 1 : y.max() + 2, x.min() - 1 : x.max() + 2]
    ink = (light[0, 0] - light[box]) / (light[0, 0] - light[box].min())
    y, x = np.indices(ink.shape).reshape(2, -1)
    spread = np.trace(np.cov(x, y, aweights=ink.ravel().clip(0), bias=True))
    return ink.sum() / (2 * np.pi * spread) > 0.9


@pytest.mark.parametrize(("seed", "width"), [(0, 384), (1, 384), (2, 384), (3, 768)])
def test_the_asked_cell_holds_the_elements_and_every_other_follows_the_pattern(seed, width):
    for picture in grids.pictures(seed):
        scene = picture.draw()
        light = brightness(pixels(scene, width))
        labels, cells = marks_by_cell(light)
        row, column = asked_cell(picture.questions.first)
        counted = cells[row][column]
        if "circles" in picture.questions.first:
            counted = [label for label in counted if is_round(light, labels, label)]
        assert counted == labels_under(labels, scene), picture.name

        counts = np.array([[len(marks) for marks in line] for line in cells])
        counts[row, column] = len(counted)
        pattern = np.array([list(map(int, TOP_ROWS[len(cells)]))] * len(cells))
        broken = np.argwhere(counts != pattern).tolist()
        assert broken == ([[row, column]] if picture.twin else []), picture.name
        assert f"exactly {pattern[row, column]} " in picture.questions.identify


def test_the_labels_stand_by_their_columns_and_rows():
    for picture in grids.pictures(0)[::12]:
        scene = picture.draw()
        xs, ys = borders(brightness(pixels(scene, 1000)))
        places = {
            label.text: (
                xs.searchsorted(float(label.get("x"))),
                ys.searchsorted(float(label.get("y"))),
            )
            for label in ElementTree.fromstring(scene.markup()).iterfind(".//{*}text")
        }
        letters = {"ABCDEFGHIJKL"[n - 1]: (n, 0) for n in range(1, len(xs))}
        assert places == letters | {str(n): (0, n) for n in range(1, len(ys))}


def test_only_the_counted_marks_remain_without_the_background():
    for picture in grids.pictures(4):
        scene = picture.draw()
        labels, count = ndimage.label(brightness(pixels(scene, 384, bare=True)) < 130)
        assert labels_under(labels, scene) == list(range(1, count + 1)), picture.name


@pytest.mark.parametrize("seed", range(5))
def test_the_asked_cell_is_never_empty_or_on_the_edge(seed):
    for picture in grids.pictures(seed):
        size = int(re.search(r"(\d+)x", picture.name)[1])
        questions = picture.questions
        [cell] = {asked_cell(q) for q in (questions.first, questions.second, questions.identify)}
        assert all(0 < index < size - 1 for index in cell), picture.name
        assert picture.draw().elements, picture.name
