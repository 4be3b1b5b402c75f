"""Measuring rendered pictures, with no help from the code that drew them."""

from collections import Counter

import numpy as np

from vlmbias.drawing.render import render
from vlmbias.drawing.scene import WIDTH


def pixels(scene, width, *, bare=False):
    return np.asarray(render(scene, width, bare=bare), dtype=np.int16)


def brightness(image):
    return (image[..., 0] + image[..., 1] + image[..., 2]) / 3


def points(scene, width):
    """The elements' points, as (x, y) in pixels."""
    return np.array([(element.x, element.y) for element in scene.elements]) * width / WIDTH


def labels_under(labels, scene):
    """The label of the region under each element's point, in rising order."""
    x, y = points(scene, labels.shape[1]).astype(int).T
    return sorted(labels[y, x].tolist())


def runs(mask):
    """The start and stop of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def vertical_lines(dark):
    """The x of each line of a ruling: what most scans that meet evenly spaced ink agree on."""
    crossings = (runs(scan).mean(axis=1) for scan in dark[:: len(dark) // 70])
    even = [xs for xs in crossings if len(xs) > 4 and np.ptp(np.diff(xs)) < 2.5]
    [(count, _)] = Counter(map(len, even)).most_common(1)
    return np.median([xs for xs in even if len(xs) == count], axis=0)
