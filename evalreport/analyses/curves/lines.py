"""Curves as polylines in the unit square: averaged over folds or classes, and thinned for drawing."""

from collections.abc import Sequence

import numpy as np

from evalreport.core.rows import Codes, Floats

Polyline = tuple[Floats, Floats]  # x never falls; equal values of x make a vertical step

TOLERANCE = 0.003  # of the chart's side: about one pixel
_MOST_POINTS = 2_000  # of a mean


def mean_line(lines: Sequence[Polyline]) -> Polyline:
    """The mean height at each x. Its area is the mean of their areas, so it agrees with the number printed."""
    if len(lines) == 1:
        return lines[0]
    grid = np.unique(np.concatenate([x for x, _ in lines]))
    if len(grid) > _MOST_POINTS:
        grid = np.union1d(grid[:: len(grid) // 1000], np.linspace(0, 1, 1001))
    arriving = sum(np.interp(-grid, -x[::-1], y[::-1]) for x, y in lines)
    leaving = sum(np.interp(grid, x, y) for x, y in lines)
    return grid.repeat(2), np.column_stack([arriving, leaving]).ravel() / len(lines)


def corners(x: Floats, y: Floats) -> Codes:
    """The points to keep, so that no other is further than `TOLERANCE` from the line (Douglas and Peucker)."""
    keep = np.zeros(len(x), dtype=bool)
    keep[[0, -1]] = True
    points = x + 1j * y
    while True:
        kept = np.flatnonzero(keep)
        segment = np.minimum(keep.cumsum() - 1, len(kept) - 2)
        start, chord = points[kept[:-1]][segment], np.diff(points[kept])[segment]
        along = ((points - start) * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-300)
        distance = np.abs(points - start - np.clip(along, 0, 1) * chord)
        farthest = np.maximum.reduceat(distance, kept[:-1])[segment]
        candidates = np.flatnonzero((distance == farthest) & (distance > TOLERANCE))
        if not len(candidates):
            return kept
        keep[candidates[np.unique(segment[candidates], return_index=True)[1]]] = True


def with_points(line: Polyline, xs: Floats) -> Polyline:
    """The thinned line, with a point at each of `xs` besides."""
    kept = corners(*line)
    xs = np.setdiff1d(xs, line[0][kept])
    x, y = np.concatenate([line[0][kept], xs]), np.concatenate([line[1][kept], np.interp(xs, *line)])
    order = np.argsort(x, kind="stable")
    return x[order], y[order]
