"""Whether one build is slower than another by more than noise, from pairs of adjacent runs.

The machine's speed drifts, but it is much the same for two runs in a row, so the figure is the
median of the pairs' ratios.  Its interval comes from the sign test, which assumes nothing about how
the times are distributed and is not moved by a few outliers.
"""

import math
import statistics
from typing import NamedTuple

# Two processes of the same build can differ this much for as long as they live.
TOLERANCE = 1.03

# The chance that the true ratio lies beyond one end of the interval, and the fewest pairs that can
# make it so small.
RISK = 0.01
DECISIVE_PAIRS = math.ceil(-math.log2(RISK))


class Ratio(NamedTuple):
    """The time of one build over another's."""
    median: float
    low: float
    high: float
    pairs: int

    @property
    def verdict(self) -> str:
        if self.pairs < DECISIVE_PAIRS:
            return ""
        return "SLOWER" if self.low > TOLERANCE else "faster" if self.high < 1 / TOLERANCE else ""


def ratio(times: list[float], baseline: list[float]) -> Ratio:
    ratios = sorted(ours / theirs for ours, theirs in zip(times, baseline, strict=True))
    pairs = len(ratios)
    outliers = 0
    while sum(math.comb(pairs, k) for k in range(outliers + 2)) <= RISK * 2 ** pairs:
        outliers += 1
    return Ratio(statistics.median(ratios), ratios[outliers], ratios[-1 - outliers], pairs)


def needs_another_pair(times: list[float], baseline: list[float], spent: float) -> bool:
    """Quick work is repeated often.  Slow work is repeated only while it looks slower."""
    pairs = len(times)
    if pairs < 3:
        return True
    so_far = ratio(times, baseline)
    if so_far.median > TOLERANCE and so_far.verdict != "SLOWER":
        return pairs < DECISIVE_PAIRS or (pairs < 200 and spent < 6)
    return (pairs < DECISIVE_PAIRS and spent < 4) or (pairs < 100 and spent < 0.7)
