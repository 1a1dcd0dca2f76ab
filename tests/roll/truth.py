"""Flaws to plant on a roll, and a report held against them."""

import math
import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

MM = 0.5  # a pixel
# In pixels, width by length: each class of points, both sizes of hole, and a running defect.
SHAPES = [
    ("spot", 16, 16),
    ("hole", 24, 24),
    ("weft", 200, 8),
    ("stain", 60, 70),
    ("warp", 8, 100),
    ("hole", 70, 70),
    ("warp", 8, 380),
    ("spot", 20, 20),
    ("weft", 90, 8),
    ("warp", 8, 560),
    ("warp", 8, 4400),
]


@dataclass(frozen=True)
class Flaw:
    kind: str
    x: int
    y: int
    width: int
    length: int

    def is_reported_as(self, defect: dict[str, Any], along: float) -> bool:
        """Along the roll it may be 1% off, or half way to the nearest that the next can be."""
        x, y = (self.x + self.width / 2) * MM, (self.y + self.length / 2) * along
        slack = self.length * along / 2 + min(0.01 * y, 1000 * along)
        return abs(defect["x_mm"] - x) <= self.width * MM / 2 and abs(defect["y_mm"] - y) <= slack

    def less(self, unseen: list[tuple[int, int]]) -> "Flaw":
        top, bottom = self.y, self.y + self.length
        for start, end in unseen:
            top = end if start <= top < end else top
            bottom = start if start < bottom <= end else bottom
        return replace(self, y=top, length=bottom - top)


def scatter(seed: int, left: int, right: int, rows: int) -> list[Flaw]:
    """The shapes in turn, 2,000 to 6,000 rows apart. The running one comes only once."""
    dice, flaws, y = random.Random(seed), list[Flaw](), 1500
    while True:
        kind, width, length = SHAPES[len(flaws) % (len(SHAPES) - (len(flaws) >= len(SHAPES)))]
        if y + length > rows - 1000:
            return flaws
        flaws.append(Flaw(kind, dice.randrange(left, right - width), y, width, length))
        y += length + dice.randrange(2000, 6000)


def four_points(flaws: list[Flaw], along: float) -> int:
    metres = Counter[int]()
    for flaw in flaws:
        start, length = flaw.y * along, flaw.length * along
        size = max(flaw.width * MM, length)
        crossed = range(int(start // 1000), math.ceil((start + length) / 1000))
        runs = [
            m for m in crossed if min(start + length, 1000 * m + 1000) - max(start, 1000 * m) > 230
        ]
        if runs:
            for metre in runs:
                metres[metre] += 4
        elif flaw.kind == "hole":
            metres[int((start + length / 2) // 1000)] += 2 if size <= 25 else 4
        else:
            metres[int((start + length / 2) // 1000)] += 1 + sum(size > s for s in (75, 150, 230))
    return sum(min(points, 4) for points in metres.values())


class Outcome:
    """`tops` has the first row of each frame that arrived, and `along` the mm in a row."""

    def __init__(
        self, roll: dict[str, Any], flaws: list[Flaw], tops: list[int], height: int, along: float
    ) -> None:
        self.roll, self.along, self.rows = roll, along, tops[-1] + height
        self.unseen = [(a + height, b) for a, b in pairwise(tops) if b > a + height]
        self.flaws = [part for flaw in flaws if (part := flaw.less(self.unseen)).length > 0]

    def reports_of(self, flaw: Flaw) -> list[dict[str, Any]]:
        """The strongest that may be this flaw, and any within the flaw's length and 32 rows."""
        rows = [row for row in self.roll["defects"] if flaw.is_reported_as(row, self.along)]
        best = max(rows, key=lambda row: row["score"], default={})
        reach = (flaw.length + 32) * self.along
        return [row for row in rows if abs(row["y_mm"] - best["y_mm"]) <= reach]

    @property
    def not_once(self) -> list[Flaw]:
        return [flaw for flaw in self.flaws if len(self.reports_of(flaw)) != 1]

    @property
    def extra(self) -> list[dict[str, Any]]:
        known = {row["number"] for flaw in self.flaws for row in self.reports_of(flaw)}
        return [row for row in self.roll["defects"] if row["number"] not in known]

    @property
    def worst_place(self) -> float:
        """The largest error along the roll, as a share of the true place."""
        return max(
            abs(rows[0]["y_mm"] / ((flaw.y + flaw.length / 2) * self.along) - 1)
            for flaw in self.flaws
            if len(rows := self.reports_of(flaw)) == 1
        )

    @property
    def length_error(self) -> float:
        return float(self.roll["length_mm"] / (self.rows * self.along) - 1)

    @property
    def true_points(self) -> int:
        return four_points(self.flaws, self.along)
