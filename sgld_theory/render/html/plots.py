"""Matplotlib figures. Values can pass a double's range, so what is drawn is their logarithm."""

from __future__ import annotations

import base64
import io
import itertools
import math
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import matplotlib
import mpmath
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sgld_theory.render.numbers import Number, real
from sgld_theory.render.views.measures import check_name, with_ratios

if TYPE_CHECKING:
    from sgld_theory.checks.results import Verification
    from sgld_theory.render.contents import Report

_LINES = (("#b3261e", "--", "x"), ("#c77700", "-.", "+"), ("#1565a8", "-", "s"), ("#6a4c93", ":", "^"))
_LONGEST_BAR = 8  # powers of ten
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_FAR = 6  # powers of ten above all else, beyond which a curve gets a panel of its own


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A figure that pyplot does not know would otherwise not show in a notebook."""
        return _saved(self, "png")


def slack(verification: Verification) -> Figure:
    """For each upper bound that was measured, the factor by which it exceeds the truth."""
    checks = with_ratios(verification)
    figure = _Figure(figsize=(6.4, 0.9 + 0.24 * len(checks)), layout="constrained")
    axes = figure.subplots()
    powers = [max(min(-_log10(check.ratio), _LONGEST_BAR), -_LONGEST_BAR) for check in checks]
    for row, (check, power) in enumerate(zip(checks, powers, strict=True)):
        colour = {"holds": "#8db8dc", "violated": "#e08a84"}.get(check.verdict, "#e6c77a")
        axes.barh(
            row, power, height=0.7, color=colour, hatch="///" * (power == _LONGEST_BAR), edgecolor="white"
        )
        remark = "" if check.verdict == "holds" else rf"\ \mathrm{{({check.verdict})}}"
        wide = check.low is not None and check.high > 2 * check.low
        factor = r"\approx " * wide + Number(1 / real(check.ratio), digits=3).latex()
        axes.annotate(
            f"${factor}{remark}$",
            (max(power, 0), row),
            (3, 0),
            textcoords="offset points",
            va="center",
            size=9,
        )
    axes.set_yticks(
        range(len(checks)), [_short(check_name(check)) for check in checks], parse_math=False, size=9
    )
    axes.set_ylim(max(len(checks), 1) - 0.4, -0.6)
    axes.set_xlim(min([0, *powers]), 1.4 * max([1, *powers]))
    axes.axvline(0, color="0.2", linewidth=0.8)
    axes.set_xlabel("bound / measured")
    _style(axes, axes.xaxis)
    left, right = axes.get_xlim()
    axes.set_xticks([tick for tick in axes.get_xticks() if left <= tick <= min(right, _LONGEST_BAR)])
    axes.tick_params(axis="y", length=0)
    return figure


def risk(report: Report) -> Figure:
    """The bounds and the measured excess risk, against the number of steps."""
    measured = _logarithms({k: each.value for k, each in report.risk_curve.items()})
    curves = {each.name: curve for each in report.bounds if (curve := _logarithms(each.curve))}
    near = max(measured.values(), default=min((min(curve.values()) for curve in curves.values()), default=0))
    far = [name for name, curve in curves.items() if min(curve.values()) > near + _FAR]
    figure = _Figure(figsize=(6.4, 4.6 if far else 4), layout="constrained")
    heights = [1, 2] if far else [1]
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    handles = []
    for (name, curve), (colour, dashes, marker) in zip(curves.items(), itertools.cycle(_LINES)):
        style = {"color": colour, "linestyle": dashes, "marker": marker, "markersize": 4}
        handles += panels[0 if name in far else -1].plot(*_columns(curve), **style)
    if measured:
        floor = min(measured.values()) - 1  # where an interval that reaches zero is cut off
        lows = _logarithms({k: each.low for k, each in report.risk_curve.items()})
        highs = _logarithms({k: each.high for k, each in report.risk_curve.items()})
        band = (
            [max(lows.get(x, floor), floor) for x in measured],
            [highs.get(x, y) for x, y in measured.items()],
        )
        panels[-1].fill_between(list(measured), *band, color="0.85", linewidth=0)
        handles += panels[-1].plot(*_columns(measured), color="black", marker="o", markersize=4)
    for axes in panels:
        low, high = axes.get_ylim()
        axes.set_ylim(math.floor(low), math.ceil(high))
        _style(axes, axes.xaxis, axes.yaxis)
    panels[-1].set(xlabel="steps k", ylabel="excess risk")
    if handles:
        names = [*map(_short, curves), *(["measured"] if measured else [])]
        legend = figure.legend(
            handles, [f" {name}" for name in names], loc="outside upper center", ncols=3, frameon=False
        )
        for text in legend.get_texts():
            text.set(parse_math=False, size=9)
    return figure


def data_address(figure: Figure) -> str:
    """The figure as an address that holds it, for an <img>."""
    return (
        "data:image/svg+xml;base64,"
        + base64.b64encode(_saved(figure, "svg", metadata={"Date": None})).decode()
    )


def _saved(figure: Figure, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.hashsalt": "sgld-theory"}):
        warnings.filterwarnings("ignore", "Glyph")  # a label may hold any letter
        figure.savefig(buffer, format=kind, **options)
    return buffer.getvalue()


def _style(axes: Axes, *logarithmic: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    for axis in logarithmic:
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axis.set_major_formatter(lambda power, _: _power_of_ten(float(power) + 0.0))
        axis.grid(color="0.92")


def _power_of_ten(power: float) -> str:
    """In plain letters where they serve, since Matplotlib is slow to typeset its first formula."""
    plain = power.is_integer() and abs(power) < 1e4
    return f"10{f'{power:.0f}'.translate(_RAISED)}" if plain else f"$10^{{{Number(power).latex()}}}$"


def _log10(value: Any) -> float:
    return float(mpmath.log10(real(value)))


def _logarithms(curve: Mapping[int, Any]) -> dict[float, float]:
    points = {_log10(k): _log10(value) for k, value in curve.items() if k > 0 and value > 0}
    return {x: y for x, y in points.items() if abs(y) < 1e100}


def _columns(curve: Mapping[float, float]) -> tuple[list[float], list[float]]:
    return list(curve), list(curve.values())


def _short(name: str) -> str:
    return name if len(name) <= 36 else name[:35] + "…"
