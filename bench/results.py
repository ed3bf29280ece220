"""What a benchmark reports."""

import math
from typing import NamedTuple


class Result(NamedTuple):
    work: str
    figure: float
    baseline: float
    unit: str
    target: str = ""
    met: bool | None = None

    def __str__(self):
        ratio = f"{self.figure / self.baseline:.2f}x" if self.baseline else "-"
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        figures = f"{self.figure:>9.4g} {self.unit:<6} baseline {self.baseline:<9.4g} {ratio:>7}"
        return f"{self.work:<58} {figures}  {verdict:<6} {self.target}".rstrip()


def p99(samples):
    return sorted(samples)[math.ceil(len(samples) * 0.99) - 1]
