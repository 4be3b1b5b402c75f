from itertools import combinations
from random import Random

import numpy as np
import pytest
from pixels import brightness, pixels, points, runs, vertical_lines

from vlmbias.drawing import boards, sudoku

REAL_COLUMNS_AND_ROWS = {"chess": (8, 8), "xiangqi": (9, 10), "sudoku": (9, 9), "go": (19, 19)}


def colour_bands(image):
    """The middle of each square along the top row. The frame is too thin to count."""
    on_board = (image != image[0, 0]).any(axis=2)
    top = np.flatnonzero(on_board.any(axis=1))[0]
    y = top + len(image) // 16
    flat = runs((image[y, 1:] == image[y, :-1]).all(axis=1) & on_board[y, 1:])
    return flat[flat[:, 1] - flat[:, 0] > len(image) / 20].mean(axis=1) + 0.5


def columns_seen(game, image):
    """The x of each column or, in a game played on the crossings, of each vertical line."""
    if game == "chess":
        return colour_bands(image)
    light = brightness(image)
    middle = slice(len(image) // 3, 2 * len(image) // 3)
    lines = vertical_lines(light < 0.75 * np.median(light[middle, middle]))
    return (lines[1:] + lines[:-1]) / 2 if game == "sudoku" else lines


def turned(image, axis):
    """So that what lies along `axis`, 0 for columns and 1 for rows, stands upright."""
    return image.swapaxes(0, 1) if axis else image


def asked_axis(questions):
    return int("rows" in questions.first or "horizontal" in questions.first)


@pytest.mark.parametrize(("seed", "width"), [(0, 384), (1, 384), (2, 384), (3, 384), (4, 768)])
def test_the_pixels_show_one_row_or_column_at_each_element(seed, width):
    for picture in boards.pictures(seed):
        scene, game, axis = picture.draw(), picture.subdomain, asked_axis(picture.questions)
        image = pixels(scene, width)
        seen = columns_seen(game, turned(image, axis))
        assert seen == pytest.approx(points(scene, width)[:, axis], abs=1.5), picture.name
        crosswise = columns_seen(game, turned(image, 1 - axis))
        assert len(crosswise) == REAL_COLUMNS_AND_ROWS[game][1 - axis], picture.name


def test_the_count_and_the_points_hold_without_the_background():
    for picture in boards.pictures(5):
        scene, axis = picture.draw(), asked_axis(picture.bare_questions)
        image = pixels(scene, 384, bare=True)
        seen = columns_seen(picture.subdomain, turned(image, axis))
        assert len(seen) == len(scene.elements), picture.name
        x, y = points(scene, 384).astype(int).T
        assert (abs(image[y, x] - image[0, 0]).max(axis=1) > 25).all(), picture.name


def test_only_twins_have_the_real_size():
    for picture in boards.pictures(0):
        real = REAL_COLUMNS_AND_ROWS[picture.subdomain][asked_axis(picture.questions)]
        assert (len(picture.draw().elements) == real) == (picture.twin is None), picture.name
        assert f"exactly {real} " in picture.bare_questions.identify


@pytest.mark.parametrize(
    ("columns", "rows", "origin"),
    [(9, 9, (0, 0)), (11, 9, (0, 0)), (9, 11, (0, 2)), (8, 9, (-1, 0))],
)
def test_no_sudoku_digit_repeats_in_a_row_column_or_block(columns, rows, origin):
    def houses(x, y):
        return {("column", x), ("row", y), ((x - origin[0]) // 3, (y - origin[1]) // 3)}

    for seed in range(20):
        givens = sudoku.givens(Random(seed), columns, rows, origin)
        assert len(givens) >= 17
        assert all(0 <= x < columns and 0 <= y < rows for x, y in givens)
        for cell, other in combinations(givens, 2):
            assert givens[cell] != givens[other] or not houses(*cell) & houses(*other)
