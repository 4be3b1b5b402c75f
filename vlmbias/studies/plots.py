"""Plots, as PNG files."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from vlmbias.core.text import short_names
from vlmbias.gate.sample import Rate

Rates = Mapping[str, Rate | None]
_CORRECT, _BIASED, _FAINT, _INK = "#0b7a62", "#b8500a", "#8a93a2", "#1b2029"


def plot_groups(
    title: str, accuracies: Rates, bias_rates: Rates, paper: Mapping[str, float]
) -> bytes:
    names = list(accuracies)
    figure = _figure(title, 1.45 + 0.34 * len(names))
    accuracy, bias = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.08})
    _rates(accuracy, "accuracy", accuracies, _CORRECT, "o")
    _rates(bias, "bias rate", bias_rates, _BIASED, "s")
    published = [(paper[name], row) for row, name in enumerate(names) if name in paper]
    if published:
        across, down = zip(*published, strict=True)
        accuracy.plot(across, down, "D", color=_INK, mfc="white", ms=5, label="the paper")
        figure.legend(loc="outside upper right", frameon=False, handletextpad=0)
    accuracy.set_yticks(
        range(len(names)), [name[-32:] for name in short_names(names)], parse_math=False
    )
    accuracy.set_ylim(len(names) - 0.5, -0.5)
    return _png(figure)


def plot_layers(
    title: str, layers: Mapping[str, Rate], shuffled: Sequence[float], own: Rate
) -> bytes:
    figure = _figure(title, 3.9)
    axes = figure.subplots()
    places = range(len(layers))
    names, rates = list(layers), layers.values()
    lows, highs = [rate.low for rate in rates], [rate.high for rate in rates]
    axes.fill_between(places, lows, highs, color=_CORRECT, alpha=0.13, linewidth=0)
    axes.plot(places, [rate.value for rate in rates], "o-", color=_CORRECT, ms=4, label="probe")
    axes.plot(places, shuffled, ":", color=_FAINT, label="probe on shuffled labels")
    axes.axhline(own.value, color=_BIASED, linestyle="--", label="the model's own answer")
    named = [0, 1, *places[2 :: max(1, len(layers) // 10)][1:]]
    labels = [names[place].removeprefix("layer ").split()[0] for place in named]
    axes.set_xticks(named, labels, rotation=45, horizontalalignment="right")
    axes.set(xlabel="language layer", ylabel="accuracy", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _quiet(axes, "y")
    axes.legend(loc="lower right", frameon=False, ncols=3, fontsize=9)
    return _png(figure)


def _rates(axes: Any, label: str, rates: Rates, colour: str, marker: str) -> None:
    for row, rate in enumerate(rates.values()):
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
