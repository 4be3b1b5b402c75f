"""Plots, as PNG files."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vlmbias.gate.sample import Rate

if TYPE_CHECKING:
    from vlmbias.studies.comparison import Group
    from vlmbias.studies.probe.classify import Layer

_CORRECT, _BIASED, _FAINT, _INK = "#0b7a62", "#b8500a", "#8a93a2", "#1b2029"


def plot_groups(title: str, groups: Sequence["Group"]) -> bytes:
    figure = _figure(title, 1.45 + 0.34 * len(groups))
    accuracy, bias = figure.subplots(1, 2, sharey=True)
    _rates(accuracy, "accuracy", [group.accuracy for group in groups], _CORRECT, "o")
    _rates(bias, "bias rate", [group.bias_rate for group in groups], _BIASED, "s")
    published = [(g.paper_accuracy, row) for row, g in enumerate(groups) if g.paper_accuracy]
    if published:
        across, down = zip(*published, strict=True)
        accuracy.plot(across, down, "D", color=_INK, mfc="white", ms=5, label="the paper")
        figure.legend(loc="outside upper right", frameon=False, handletextpad=0)
    names = [group.name[-32:] for group in groups]
    accuracy.set_yticks(range(len(groups)), names, parse_math=False)
    accuracy.set_ylim(len(groups) - 0.5, -0.5)
    return _png(figure)


def plot_layers(title: str, layers: Sequence["Layer"], own: Rate | None) -> bytes:
    figure = _figure(title, 3.9)
    axes = figure.subplots()
    places = range(len(layers))
    rates = [layer.accuracy for layer in layers]
    lows, highs = [rate.low for rate in rates], [rate.high for rate in rates]
    axes.fill_between(places, lows, highs, color=_CORRECT, alpha=0.13, linewidth=0)
    axes.plot(places, [rate.value for rate in rates], "o-", color=_CORRECT, ms=4, label="probe")
    shuffled = [layer.shuffled for layer in layers]
    axes.plot(places, shuffled, ":", color=_FAINT, label="probe on shuffled labels")
    if own:
        axes.axhline(own.value, color=_BIASED, linestyle="--", label="the model's own answer")
    named = [0, 1, *places[2 :: max(1, len(layers) // 10)][1:]]
    labels = [layers[place].name.removeprefix("layer ").split()[0] for place in named]
    axes.set_xticks(named, labels, rotation=45, horizontalalignment="right")
    axes.set(xlabel="language layer", ylabel="accuracy", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _quiet(axes, "y")
    axes.legend(loc="lower right", frameon=False, ncols=3, fontsize=9)
    return _png(figure)


def _rates(axes: Any, label: str, rates: Sequence[Rate | None], colour: str, marker: str) -> None:
    for row, rate in enumerate(rates):
        if rate:
            axes.plot([rate.low, rate.high], [row, row], color=colour, alpha=0.4, linewidth=3)
            axes.plot(rate.value, row, marker, color=colour)
    axes.set(xlabel=label, xlim=(-0.03, 1.03))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _quiet(axes, "x")


def _figure(title: str, height: float) -> Figure:
    figure = Figure((7.2, height), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontsize=11, weight="bold", parse_math=False)
    return figure


def _quiet(axes: Any, grid: str) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9)
    axes.grid(axis=grid, color="#e4e6ea")


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=140)
    return buffer.getvalue()
