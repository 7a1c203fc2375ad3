"""The suite "reads": each query on each data set, beside DuckDB, file_fdw and a heap table."""

import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from . import datasets
from .datasets import Dataset
from .measure import Bench, Case, Job, Timing, Verdict
from .queries import COUNT, EVERYTHING, Q6, QUERIES, SUPPLIERS, Query
from .report import print_case
from .sessions import DuckDB, NodePeer, Postgres, QueryError, Session, literal

FILE_FDW = ("CREATE EXTENSION IF NOT EXISTS file_fdw; "
            "CREATE SERVER IF NOT EXISTS files FOREIGN DATA WRAPPER file_fdw")

# These take seconds a query and vary little, so one run may have to do.
SLOW_PEERS = ("file_fdw", "heap", "COPY")

# The query with which each data set is also timed without pushdown.
PLAIN_QUERIES = {"weblog": "filter", "gzip": "q6", "zstd": "q6", "wide": "filter",
                 "events": "filter"}


def queries_of(dataset: Dataset) -> list[Query]:
    queries = QUERIES[dataset.shape]
    if dataset is datasets.TINY:
        return [Query("select", "SELECT * FROM {t}", "lookup"), Query("count", COUNT.sql, "lookup")]
    if dataset.codec:
        return [query for query in queries if query.kind == "analytic"]
    return queries


def engines_of(dataset: Dataset, query: Query) -> list[str]:
    if query.kind == "create":
        return ["hivefdw", "COPY"]
    engines = ["hivefdw", "duckdb"]
    if dataset.files == 1:
        engines += ["file_fdw", "heap"]
    if PLAIN_QUERIES.get(dataset.name) == query.name:
        engines.append("no-pushdown")
    return engines


def connect(bench: Bench, engine: str) -> Session:
    if engine == "duckdb":
        return bench.session(engine, lambda: DuckDB(SUPPLIERS))
    if engine in ("duckdb2", "clickhouse"):
        return bench.session(engine, lambda: NodePeer(engine.removesuffix("2")))
    if engine == "no-pushdown":
        return bench.session(
            engine, lambda: Postgres(bench.host, "SET hivefdw.enable_pushdown = off"))
    return bench.postgres()


def create_table(bench: Bench, dataset: Dataset, engine: str) -> str:
    """Make sure that the engine has a table for the data set, and return its name."""
    session = connect(bench, engine)
    name = f"{dataset.table}_{engine}" if engine in ("file_fdw", "heap") else dataset.table
    if engine == "duckdb":
        session.run(dataset.duckdb_view(name))
    elif engine == "file_fdw":
        session.run(f"{FILE_FDW}; {dataset.file_fdw_table(name)}")
    elif engine == "heap":
        if not session.run(f"SELECT to_regclass('{name}')").strip():
            session.run(dataset.heap_table(name))
    elif engine != "COPY":
        session.run(dataset.hivefdw_table(name))
    return name


def statement(query: Query, table: str, engine: str, output: Path) -> str:
    """The SQL to time.  A query of kind "copy" writes its rows to the output file."""
    select = query.sql.format(t=table)
    duckdb = engine == "duckdb"
    if query.kind == "explain":
        return f"EXPLAIN {'ANALYZE' if duckdb else '(ANALYZE, TIMING OFF)'} {select}"
    if query.kind == "create":
        return f"CREATE TABLE loaded AS {select}"
    if query.kind == "copy":
        return (f"COPY ({select}) TO {literal(output)} (HEADER false)" if duckdb else
                f"COPY ({select}) TO STDOUT \\g {literal(output)}")
    return select


def answer_of(query: Query, session: Session, printed: str, output: Path) -> str:
    """What engines must agree on: the rows or, where there are millions, their number."""
    if query.kind == "explain":
        rows = (re.findall(r"([\d,]+) rows?\b", printed)[-1] if isinstance(session, DuckDB) else
                re.findall(r"actual rows=(\d+)", printed)[0])
        return str(rows).replace(",", "")
    if query.kind == "create":
        return session.run("SELECT count(*), sum(hashtext(loaded::text)) FROM loaded; "
                           "DROP TABLE loaded")
    if query.kind == "copy":
        with open(output, "rb") as file:
            return str(sum(1 for _ in file))
    return printed


def time_query(bench: Bench, dataset: Dataset, query: Query, engine: str, directory: Path) -> Job:
    output = directory / Path(bench.host).name
    case = Case(dataset.name, dataset.size, query.name)
    session = connect(bench, engine)
    sql = statement(query, create_table(bench, dataset, engine), engine, output)
    if engine == "COPY":
        sql = f"BEGIN; CREATE TABLE loaded ({dataset.column_list}); "
        sql += f"{dataset.copy_into('loaded')}; COMMIT"
    printed: list[str] = []

    def before() -> None:
        output.unlink(missing_ok=True)
        if query.kind == "create":
            session.run("DROP TABLE IF EXISTS loaded; CHECKPOINT")

    yield Timing(case, engine, lambda: printed.append(session.run(sql)), before,
                 fewest_runs=1 if engine in SLOW_PEERS else 3, session=session)
    bench.check(case, engine, answer_of(query, session, printed[-1], output))
    if engine == "hivefdw" and query.kind != "create":
        bench.results[case][engine].megabytes = bench.peak_megabytes(sql)


def time_links(bench: Bench, case: Case, query: Query, directory: str) -> Job:
    sql = statement(query, "huge", "hivefdw", Path())
    bench.postgres().run(datasets.LINEITEM.hivefdw_table("huge", directory))
    with closing(Postgres(bench.host)) as fresh:
        yield Timing(case, "hivefdw", lambda: fresh.run(sql), fewest_runs=1)
        bench.results[case]["hivefdw"].megabytes = fresh.peak_megabytes(sql)
    bench.postgres().run("DROP FOREIGN TABLE huge")


def time_ten_times_the_rows(bench: Bench) -> None:
    """Scan ten links to lineitem's file, to show that memory does not grow with the table."""
    lineitem = datasets.LINEITEM
    queries = [query for query in (COUNT, Q6, EVERYTHING) if bench.wants(query=query.name)]
    if not bench.wants(data=lineitem.name, size="huge", engine="hivefdw"):
        return
    lineitem.generate()
    with tempfile.TemporaryDirectory(dir=lineitem.directory.parent) as directory:
        os.chmod(directory, 0o755)
        for i in range(10):
            os.link(lineitem.paths()[0], f"{directory}/part-{i}")
        for query in queries:
            case = Case(lineitem.name, "huge", query.name)
            bench.run(time_links, case, query, directory)
            print_case(bench, case)


def chosen_datasets(bench: Bench) -> Iterator[Dataset]:
    for build in bench.builds():
        build.postgres().run(SUPPLIERS)
    for dataset in datasets.ALL:
        if bench.wants(data=dataset.name, size=dataset.size) and any(
                bench.wants(query=query.name) for query in queries_of(dataset)):
            dataset.generate()
            dataset.warm()
            yield dataset


def create_tables(bench: Bench) -> None:
    """Create the tables and print the queries, for profiling by hand."""
    for dataset in chosen_datasets(bench):
        table = create_table(bench, dataset, "hivefdw")
        for query in queries_of(dataset):
            if bench.wants(query=query.name):
                print(f"{' '.join(query.sql.format(t=table).split())};  -- {query.name}")


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as directory:
        for dataset in chosen_datasets(bench):
            for query in queries_of(dataset):
                case = Case(dataset.name, dataset.size, query.name)
                for engine in engines_of(dataset, query):
                    try:
                        if bench.wants(query=query.name, engine=engine):
                            bench.run(time_query, dataset, query, engine, Path(directory))
                    except QueryError as error:
                        bench.fail(case, engine, error)
                print_case(bench, case)
    time_ten_times_the_rows(bench)


def cases(*names: str, kind: str = "analytic") -> list[Case]:
    return [Case(dataset.name, dataset.size, query.name)
            for dataset in datasets.ALL if dataset.name in names and dataset.size == "large"
            for query in queries_of(dataset) if query.kind == kind]


def verdicts(bench: Bench) -> Iterator[Verdict]:
    def mean(what: str, among: list[Case], peer: str, target: float,
             engine: str = "hivefdw") -> Iterator[Verdict]:
        if ratios := bench.speedups(among, peer, engine):
            if len(among) > 1:
                what += f" (geometric mean of {len(ratios)})"
            yield Verdict(f"{what}, against {peer}", statistics.geometric_mean(ratios.values()),
                          target)

    def lineitem(query: str) -> list[Case]:
        return [Case("lineitem", "large", query)]

    uncompressed = cases("lineitem", "weblog", "wide")
    yield from mean("queries on uncompressed files", uncompressed, "duckdb", 5)
    if ratios := bench.speedups(uncompressed, "duckdb"):
        worst = min(ratios, key=lambda case: ratios[case])
        yield Verdict(f"the worst of them ({worst.data} {worst.query}), against duckdb",
                      ratios[worst], 2)
    yield from mean("queries on uncompressed files", uncompressed, "file_fdw", 20)
    yield from mean("queries on gzip files", cases("gzip"), "duckdb", 3)
    yield from mean("queries on zstd files", cases("zstd"), "duckdb", 2)
    yield from mean("queries on 10,000 small files", cases("events"), "duckdb", 2)
    yield from mean("every row and column", cases("lineitem", "weblog", "wide", kind="explain"),
                    "duckdb", 2)
    for query, peer, target in (("q1", "heap", 1), ("q6", "heap", 1), ("join", "duckdb", 1.5),
                                ("ctas", "COPY", 1.5), ("count", "file_fdw", 25),
                                ("q6", "file_fdw", 8), ("everything", "file_fdw", 7)):
        yield from mean(f"lineitem {query}", lineitem(query), peer, target)
    for data, query in PLAIN_QUERIES.items():
        yield from mean(f"{data} {query} without pushdown", [Case(data, "large", query)],
                        "duckdb", 1, "no-pushdown")
    for case, ratio in bench.speedups(cases("tiny", kind="lookup"), "file_fdw").items():
        yield Verdict(f"{case.query} on 10 rows, time over file_fdw's", 1 / ratio, 2, at_most=True)
    if result := bench.results.get(Case("events", "large", "partition"), {}).get("hivefdw"):
        yield Verdict("one partition of 10,000", result.seconds * 1000, 10, " ms", at_most=True)
    for size, rows in (("large", "6 million"), ("huge", "60 million")):
        results = [bench.results.get(Case("lineitem", size, query.name), {}).get("hivefdw")
                   for query in (COUNT, Q6, EVERYTHING)]
        if peaks := [result.megabytes for result in results if result and result.megabytes]:
            yield Verdict(f"memory of a process that scans {rows} rows", max(peaks), 64, " MB",
                          at_most=True)
