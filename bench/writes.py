"""The suite "writes": INSERT beside COPY TO, and the cost of load_data and DROP by size."""

import os
import shlex

from collections.abc import Callable, Iterator

from .datasets import LINEITEM, Dataset
from .measure import Bench, Case, Job, Timing, Verdict
from .reads import create_table
from .report import print_case
from .sessions import QueryError, literal

FILE_SIZES = {"small": 1 << 10, "large": 1 << 30}


def recreate(dataset: Dataset) -> str:
    return (f"BEGIN; SET LOCAL hivefdw.trash_retention = 0; DROP FOREIGN TABLE IF EXISTS written; "
            f"COMMIT; CREATE FOREIGN TABLE written ({dataset.column_list}) SERVER hive "
            f"OPTIONS ({dataset.copy_options()})")


def time_insert(bench: Bench, case: Case) -> Job:
    dataset = LINEITEM if case.size == "large" else LINEITEM.small()
    dataset.generate()
    session = bench.postgres()
    heap = create_table(bench, dataset, "heap")
    path = f"{bench.scratch()}/copied"
    checksum = "SELECT count(*), sum(l_extendedprice), max(l_comment), min(l_shipdate) FROM "

    def copy_and_sync() -> None:
        session.run(f"COPY {heap} TO {literal(path)} ({dataset.copy_options()})")
        with open(path, "rb") as file:
            os.fsync(file.fileno())

    if bench.wants(engine="hivefdw"):
        yield Timing(case, "hivefdw", lambda: session.run(f"INSERT INTO written TABLE {heap}"),
                     before=lambda: session.run(recreate(dataset)), session=session)
        bench.check(case, "heap", session.run(checksum + heap))
        bench.check(case, "hivefdw", session.run(checksum + "written"))
    if bench.wants(engine="COPY"):
        yield Timing(case, "COPY", copy_and_sync, before=lambda: session.shell(f"rm -f '{path}'"),
                     session=session)
        session.shell(f"rm '{path}'")


def time_lifecycle(bench: Bench, case: Case) -> Job:
    """Time load_data or DROP, with the default trash.  Neither reads the whole file."""
    if not bench.wants(engine="hivefdw"):
        return
    session = bench.postgres()
    original, source = (f"{bench.scratch()}/{name}" for name in (case.size, "incoming"))
    load = f"SELECT hivefdw.load_data('written', {literal(source)})"
    sample = LINEITEM.small()
    sample.generate()
    with sample.paths()[0].open() as file:
        row = file.readline()
    session.shell(f"test -f '{original}' || yes {shlex.quote(row.rstrip())} | "
                  f"head -n {FILE_SIZES[case.size] // len(row)} >'{original}' && sync '{original}'")

    def before() -> None:
        session.run(recreate(LINEITEM))
        session.shell(f"ln '{original}' '{source}'")
        if case.query == "drop":
            session.run(load)

    sql = "DROP FOREIGN TABLE written" if case.query == "drop" else load
    yield Timing(case, "hivefdw", lambda: session.run(sql), before=before, fewest_runs=9)


def run_at_both_sizes(bench: Bench, *jobs: tuple[str, str, Callable[[Bench, Case], Job]]) -> None:
    for data, query, timer in jobs:
        for size in ("large", "small"):
            case = Case(data, size, query)
            try:
                if bench.wants(data=data, size=size, query=query):
                    bench.run(timer, case)
            except QueryError as error:
                bench.fail(case, "hivefdw", error)
            print_case(bench, case)


def run(bench: Bench) -> None:
    run_at_both_sizes(bench, ("lineitem", "insert", time_insert),
                      ("file", "load", time_lifecycle), ("file", "drop", time_lifecycle))


def verdicts(bench: Bench) -> Iterator[Verdict]:
    for ratio in bench.speedups([Case("lineitem", "large", "insert")], "COPY").values():
        yield Verdict("INSERT of 6 million rows, against COPY TO and fsync", ratio, 2)
    for query in ("load", "drop"):
        large, small = (bench.results.get(Case("file", size, query)) for size in ("large", "small"))
        if large and small:
            # "The same time", with room for the jitter of a few fsyncs.
            yield Verdict(f"{query} of 1 GB, time over that of 1 kB",
                          large["hivefdw"].seconds / small["hivefdw"].seconds, 1.5, at_most=True)
