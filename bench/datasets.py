"""The data sets: their files, made once and kept, and each engine's table over them."""

import datetime
import hashlib
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from .sessions import CORES, literal

GENERATOR = "build/generate"
FIRST_DAY = datetime.date(2000, 1, 1)
EXTENSIONS = {"gzip": ".gz", "zstd": ".zst"}

Columns = tuple[tuple[str, str], ...]


def parse_columns(text: str) -> Columns:
    return tuple((name, kind) for name, kind in map(str.split, text.split(", ")))


def cache_directory() -> Path:
    """Where the files are kept.  A change to the generator starts a new directory."""
    version = hashlib.sha256(Path(__file__).with_name("generate.c").read_bytes()).hexdigest()
    return Path(os.environ.get("HIVEFDW_BENCH_DATA", "/var/tmp/hivefdw-bench"), version[:8])


def warm(path: Path) -> None:
    with open(path, "rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


@dataclass(frozen=True)
class Dataset:
    name: str
    shape: str  # Which of the generator's tables it is.
    columns: Columns
    delimiter: str
    rows: int
    size: str = "large"
    files: int = 1
    csv: bool = False  # Quoted, with a header.
    codec: str = ""
    partitioned: bool = False  # Each file in a directory day=DATE.

    @property
    def table(self) -> str:
        return self.name if self.size == "large" else f"{self.name}_{self.size}"

    @property
    def directory(self) -> Path:
        return cache_directory() / f"{self.name}-{self.rows}-{self.files}"

    @property
    def column_list(self) -> str:
        return ", ".join(map(" ".join, self.columns))

    def small(self) -> "Dataset":
        """The same with a hundredth of the rows."""
        return replace(self, size="small", rows=self.rows // 100,
                       files=self.files // 100 if self.partitioned else self.files)

    def paths(self) -> list[Path]:
        return sorted(self.directory.rglob("part-*"))

    def generate(self) -> None:
        """Write the files if they are missing.  An interrupted run leaves none."""
        if self.directory.exists():
            return
        print(f"Generating {self.directory}", flush=True)
        self.directory.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=self.directory.parent))
        try:
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(lambda part: self.write_part(staging, part), range(self.files)))
            staging.chmod(0o755)
            staging.rename(self.directory)
        except BaseException:
            shutil.rmtree(staging)
            raise
        os.sync()

    def write_part(self, directory: Path, part: int) -> None:
        rows = self.rows // self.files
        if self.partitioned:
            directory /= f"day={FIRST_DAY + datetime.timedelta(part)}"
            directory.mkdir()
        command = f"{GENERATOR} {self.shape} {part * rows} {rows}"
        if self.codec:
            command += f" | {self.codec} -c"
        with open(directory / f"part-{part:05}{EXTENSIONS.get(self.codec, '')}", "w") as file:
            if self.csv:
                print(self.delimiter.join(name for name, _ in self.columns), file=file, flush=True)
            subprocess.run(["bash", "-o", "pipefail", "-c", command], stdout=file, check=True)

    def warm(self) -> None:
        """Bring the files into the page cache."""
        for path in self.paths():
            warm(path)

    def copy_options(self) -> str:
        """The options that COPY, file_fdw and hivefdw spell alike."""
        return (f"delimiter {literal(self.delimiter)}, "
                + ("format 'csv', header 'true'" if self.csv else "format 'text'"))

    def hivefdw_table(self, name: str, location: object = None, server: str = "hive") -> str:
        columns, options = self.column_list, self.copy_options()
        if self.partitioned:
            columns += ", day date"
            options += ", partitioned_by 'day'"
        return (f"CREATE FOREIGN TABLE IF NOT EXISTS {name} ({columns}) SERVER {server} "
                f"OPTIONS (location {literal(location or self.directory)}, {options})")

    def file_fdw_table(self, name: str) -> str:
        return (f"CREATE FOREIGN TABLE IF NOT EXISTS {name} ({self.column_list}) SERVER files "
                f"OPTIONS (filename {literal(self.paths()[0])}, {self.copy_options()})")

    def copy_into(self, name: str) -> str:
        return f"COPY {name} FROM {literal(self.paths()[0])} ({self.copy_options()})"

    def heap_table(self, name: str) -> str:
        return (f"DROP TABLE IF EXISTS {name}; CREATE UNLOGGED TABLE {name} ({self.column_list}); "
                f"{self.copy_into(name)}; VACUUM (FREEZE, ANALYZE) {name}; CHECKPOINT")

    def duckdb_view(self, name: str) -> str:
        """DuckDB is told everything, so that it spends no time on sniffing."""
        columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in self.columns)
        quote = literal('"' if self.csv else "")
        files = self.directory / ("*/part-*" if self.partitioned else "part-*")
        partitions = "true, hive_types = {'day': 'date'}" if self.partitioned else "false"
        return (f"CREATE OR REPLACE VIEW {name} AS FROM read_csv({literal(files)}, "
                f"auto_detect = false, columns = {{{columns}}}, header = {self.csv}, "
                f"delim = {literal(self.delimiter)}, quote = {quote}, escape = {quote}, "
                f"hive_partitioning = {partitions})")


LINEITEM = Dataset("lineitem", "lineitem", parse_columns(
    "l_orderkey bigint, l_partkey int, l_suppkey int, l_linenumber int, "
    "l_quantity numeric(15,2), l_extendedprice numeric(15,2), l_discount numeric(15,2), "
    "l_tax numeric(15,2), l_returnflag char(1), l_linestatus char(1), l_shipdate date, "
    "l_commitdate date, l_receiptdate date, l_shipinstruct text, l_shipmode text, "
    "l_comment varchar(44)"), "|", 6_000_000)

WEBLOG = Dataset("weblog", "weblog", parse_columns(
    "ts timestamp, ip text, user_id int, method text, url text, status smallint, bytes bigint, "
    "latency float8, country text, agent text"), ",", 3_000_000, csv=True)

WIDE = Dataset("wide", "wide", tuple(
    (f"c{i}", ("int", "numeric(9,2)", "text", "date")[i % 4]) for i in range(100)), ",", 500_000)

EVENTS = Dataset("events", "events", parse_columns(
    "id bigint, account int, kind text, amount numeric(9,2)"), "\t", 2_000_000,
    files=10_000, partitioned=True)

TINY = replace(LINEITEM, name="tiny", rows=10)

LARGE = [LINEITEM, WEBLOG, WIDE, replace(LINEITEM, name="gzip", codec="gzip", files=8),
         replace(LINEITEM, name="zstd", codec="zstd", files=8), EVENTS]

ALL = [*LARGE, *(dataset.small() for dataset in LARGE), TINY]
