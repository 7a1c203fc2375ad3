"""The suite "changes": UPDATE and DELETE, and what many commits cost later statements."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .datasets import LINEITEM, Dataset
from .measure import Bench, Case, Job, Timing, Verdict
from .sessions import Postgres, literal
from .writes import run_at_both_sizes

# This is a little over 1 GB.
EIGHT_FILES = replace(LINEITEM, rows=8_000_000, files=8)
COMMITS = {"large": 10_000, "small": 100}

CHECKSUM = "SELECT count(*), sum(l_quantity), max(l_comment) FROM "


def drop(table: str) -> str:
    return (f"BEGIN; SET LOCAL hivefdw.trash_retention = 0; DROP FOREIGN TABLE IF EXISTS {table}; "
            f"COMMIT")


def load(session: Postgres, dataset: Dataset) -> None:
    """Make the managed table "changed" anew, with copies of the data set's files."""
    session.run(f"{drop('changed')}; CREATE FOREIGN TABLE changed ({dataset.column_list}) "
                f"SERVER hive OPTIONS ({dataset.copy_options()}); "
                f"SELECT hivefdw.load_data('changed', {literal(dataset.directory)}, copy => true)")


def time_delete(bench: Bench, case: Case) -> Job:
    """The peer is the way to do without DELETE: an overwrite with the other rows."""
    dataset = EIGHT_FILES if case.size == "large" else EIGHT_FILES.small()
    dataset.generate()
    session = bench.postgres()
    load(session, dataset)
    key, line = session.run("SELECT l_orderkey, l_linenumber FROM changed "
                            f"OFFSET {dataset.rows // 2} LIMIT 1").split()
    row = f"l_orderkey = {key} AND l_linenumber = {line}"
    others = literal(f"SELECT * FROM changed WHERE NOT ({row})")

    for engine, sql in (("hivefdw", f"DELETE FROM changed WHERE {row}"),
                        ("rewrite", f"SELECT hivefdw.insert_overwrite('changed', {others})")):
        if bench.wants(engine=engine):
            yield Timing(case, engine, partial(session.run, sql),
                         before=lambda: load(session, dataset), session=session)
            bench.check(case, engine, session.run(CHECKSUM + "changed"))
    session.run(drop("changed"))


def time_update(bench: Bench, case: Case) -> Job:
    """The heap table is unlogged and has no index, which is the best case for it."""
    dataset = LINEITEM if case.size == "large" else LINEITEM.small()
    dataset.generate()
    session = bench.postgres()
    update = "UPDATE {} SET l_quantity = l_quantity + 1"

    if bench.wants(engine="hivefdw"):
        yield Timing(case, "hivefdw", lambda: session.run(update.format("changed")),
                     before=lambda: load(session, dataset), session=session)
        bench.check(case, "hivefdw", session.run(CHECKSUM + "changed"))
        session.run(drop("changed"))
    if bench.wants(engine="heap"):
        yield Timing(case, "heap", lambda: session.run(update.format("changed_heap")),
                     before=lambda: session.run(dataset.heap_table("changed_heap")),
                     session=session)
        bench.check(case, "heap", session.run(CHECKSUM + "changed_heap"))
        session.run("DROP TABLE changed_heap")


def repeat(statement: str, times: int) -> str:
    """Run a statement in so many transactions."""
    return f"DO $$ BEGIN FOR i IN 1..{times} LOOP {statement}; COMMIT; END LOOP; END $$"


def time_history(bench: Bench, case: Case) -> Job:
    """Time 100 statements on a table with a long history, and on a new one with the same rows."""
    session = bench.postgres()
    statement = ("PERFORM sum(n) FROM {}" if case.query == "read" else
                 "INSERT INTO {} VALUES (0, 0)")

    for engine, table in (("hivefdw", "worn"), ("fresh", "fresh")):
        if not bench.wants(engine=engine):
            continue
        table += f"_{case.size}"
        if not session.run(f"SELECT to_regclass('{table}')").strip():
            session.run(f"CREATE FOREIGN TABLE {table} (id int, n int) SERVER hive; "
                        f"INSERT INTO {table} SELECT i, 0 FROM generate_series(1, 100) i")
            if engine == "hivefdw":
                session.run(repeat(f"UPDATE {table} SET n = 1 - n WHERE id = 1",
                                   COMMITS[case.size]))
        sql = repeat(statement.format(table), 100)
        undo = f"DELETE FROM {table} WHERE id = 0"
        yield Timing(case, engine, partial(session.run, sql),
                     before=partial(session.run, undo),
                     fewest_runs=9, session=session)
        bench.check(case, engine, session.run(f"SELECT count(*), sum(n) FROM {table}"))


def run(bench: Bench) -> None:
    run_at_both_sizes(bench, ("lineitem", "delete", time_delete),
                      ("lineitem", "update", time_update),
                      ("commits", "read", time_history), ("commits", "insert", time_history))


def verdicts(bench: Bench) -> Iterator[Verdict]:
    for ratio in bench.speedups([Case("lineitem", "large", "delete")], "rewrite").values():
        yield Verdict("DELETE of one row in 1 GB, against rewriting the table", ratio, 4)
    for ratio in bench.speedups([Case("lineitem", "large", "update")], "heap").values():
        yield Verdict("UPDATE of 6 million rows, against a heap table", ratio, 1)
    for query in ("read", "insert"):
        for ratio in bench.speedups([Case("commits", "large", query)], "fresh").values():
            # "No slower", with room for the jitter of such short statements.
            yield Verdict(f"{query} after 10,000 commits, time over that on a new table",
                          1 / ratio, 1.2, at_most=True)
