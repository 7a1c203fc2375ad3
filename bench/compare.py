"""The report of --against: each figure of this build beside the baseline's."""

import statistics
from collections.abc import Iterator

from . import noise, report
from .measure import Bench

METHOD = ("The two builds take turns.  Times are medians in ms, and the ratio is the median of "
          "this build's time over the baseline's in adjacent runs.  A figure is marked when the "
          f"interval of its ratio lies more than {noise.TOLERANCE - 1:.0%} from 1, which takes "
          f"{noise.DECISIVE_PAIRS} pairs.  MB is the peak resident size of the largest process.")

HEADER = ["data", "size", "query", "engine", "this", "baseline", "ratio", "interval", "pairs",
          "MB", "baseline MB", "beyond noise"]


def figures(bench: Bench) -> Iterator[tuple[noise.Ratio, list[str]]]:
    assert bench.baseline
    for case, results in bench.results.items():
        for engine, ours in results.items():
            theirs = bench.baseline.results[case][engine]
            ratio = noise.ratio(ours.times, theirs.times)
            yield ratio, [
                *case, engine, *(report.figure(result.seconds * 1000) for result in (ours, theirs)),
                f"{ratio.median:.2f}", f"{ratio.low:.2f}-{ratio.high:.2f}", str(ratio.pairs),
                *(report.memory({engine: result}) for result in (ours, theirs)), ratio.verdict]


def summary(bench: Bench) -> str:
    ratios, rows = zip(*figures(bench))
    verdicts = [ratio.verdict for ratio in ratios]
    mean = statistics.geometric_mean(ratio.median for ratio in ratios)
    return (f"{report.table(HEADER, rows, 4)}\nAgainst {bench.options.against}, the geometric mean "
            f"of {len(ratios)} ratios is {mean:.3f}.  Beyond noise, {verdicts.count('SLOWER')} are "
            f"slower and {verdicts.count('faster')} faster.\n{report.machine(bench)}\n")
