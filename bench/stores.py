"""The suite "stores": a filtered aggregate on S3 and HDFS, beside curl fetching the same bytes.

The servers run on loopback and share the cores.  curl fetches the large file in one request, and
the small ones 32 at a time.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from .datasets import LINEITEM, Dataset
from .measure import Bench, Case, Job, Timing, Verdict
from .queries import Q6
from .report import print_case
from .sessions import QueryError

DELAY_MS = 20
WARM_UP_ROUNDS = 3
DELAYED = f"q6+{DELAY_MS}ms"
DATASETS = (LINEITEM, replace(LINEITEM, size="small", rows=100_000, files=1000))


@dataclass(frozen=True)
class Store:
    name: str
    program: str
    address_option: str
    mapping: str
    root: str
    url: str  # Of a path; with curl_options, it reads or writes the file.
    curl_options: tuple[str, ...]

    def curl(self, port: int, transfers: dict[str, str], upload: bool = False) -> None:
        """Transfer each path from or to a local file."""
        config = "".join(
            f'{"upload-file" if upload else "output"} = "{file}"\nurl = "http://127.0.0.1:{port}'
            f'{self.url.format(path=path, op="CREATE" if upload else "OPEN")}"\n'
            for path, file in transfers.items())
        subprocess.run(["curl", "-q", "--fail", "--no-progress-meter", "--noproxy", "*",
                        "--parallel", "--parallel-immediate", "--parallel-max", "32",
                        *self.curl_options, "--config", "-"], input=config, text=True, check=True)


S3 = Store("s3", "minio", "s3_endpoint",
           "access_key_id 'testuser', secret_access_key 'testsecret123'",
           "s3://bench", "/bench{path}",
           ("--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "testuser:testsecret123",
            "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"))
HDFS = Store("hdfs", "hdfs", "webhdfs", "hdfs_user 'hdfs'", "hdfs://",
             "/webhdfs/v1{path}?op={op}&user.name=hdfs", ("--location",))


@contextmanager
def service(*command: object) -> Iterator[str]:
    """Run a program that prints a line when it is ready, and exits when its input ends."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, env=os.environ | {"HDFS_JAVA_OPTIONS": ""}) as process:
        assert process.stdout
        if not (line := process.stdout.readline()):
            raise QueryError(f"could not start {command[0]}")
        yield line.strip()


def remote_paths(dataset: Dataset) -> dict[str, Path]:
    return {f"/{dataset.size}/{file.name}": file for file in dataset.paths()}


def time_case(bench: Bench, case: Case, store: Store, dataset: Dataset, port: int) -> Job:
    session = bench.postgres()
    session.run(f"""
        DROP SERVER IF EXISTS store CASCADE;
        CREATE SERVER store FOREIGN DATA WRAPPER hivefdw
            OPTIONS ({store.address_option} 'http://127.0.0.1:{port}');
        CREATE USER MAPPING FOR PUBLIC SERVER store OPTIONS ({store.mapping});
        {dataset.hivefdw_table("remote", f"{store.root}/{dataset.size}", "store")};
        {dataset.hivefdw_table("local", server="store")}""")
    sql = Q6.sql.format(t="remote")
    downloads = dict.fromkeys(remote_paths(dataset), os.devnull)

    # A JVM keeps compiling for some seconds, which would fall on whoever is timed first.
    bench.check(case, "local files", session.run(Q6.sql.format(t="local")))
    for _ in range(WARM_UP_ROUNDS):
        bench.check(case, "hivefdw", session.run(sql))
        if bench.wants(engine="curl"):
            store.curl(port, downloads)

    yield Timing(case, "hivefdw", lambda: session.run(sql), fewest_runs=5, session=session)
    bench.results[case]["hivefdw"].megabytes = bench.peak_megabytes(sql)
    if bench.wants(engine="curl"):
        yield Timing(case, "curl", lambda: store.curl(port, downloads), fewest_runs=5)


def time_store(bench: Bench, store: Store, port: int, delayed_port: int) -> None:
    if store is S3:
        with tempfile.NamedTemporaryFile() as empty:
            store.curl(port, {"": empty.name}, upload=True)  # Makes the bucket.
    for dataset in DATASETS:
        if not bench.wants(size=dataset.size):
            continue
        dataset.generate()
        store.curl(port, {path: str(file) for path, file in remote_paths(dataset).items()},
                   upload=True)
        os.sync()
        for query, through in (("q6", port), (DELAYED, delayed_port)):
            if bench.wants(query=query):
                case = Case(store.name, dataset.size, query)
                bench.run(time_case, case, store, dataset, through)
                print_case(bench, case)


def run(bench: Bench) -> None:
    for store in (S3, HDFS):
        if not bench.wants(data=store.name):
            continue
        port = random.randrange(20000, 30000)
        try:
            with (tempfile.TemporaryDirectory(prefix="hivefdw-store.") as directory,
                  service("test/services/serve", store.program, directory, port),
                  service(sys.executable, "test/services/proxy.py", port, "--delay", DELAY_MS)
                  as delayed_port):
                time_store(bench, store, port, int(delayed_port))
        except (QueryError, subprocess.CalledProcessError) as error:
            bench.fail(Case(store.name, "any", "q6"), "hivefdw", error)


def verdicts(bench: Bench) -> Iterator[Verdict]:
    for store in (S3, HDFS):
        for query, how in (("q6", ""), (DELAYED, f" with {DELAY_MS} ms a request")):
            for speedup in bench.speedups([Case(store.name, "large", query)], "curl").values():
                yield Verdict(f"Q6 on {store.name}{how}, time over curl's", 1 / speedup, 1.3,
                              at_most=True)
        if result := bench.results.get(Case(store.name, "small", DELAYED)):
            # Fetched singly, the files would cost their delays, however fast the rest.
            yield Verdict(f"1,000 small files on {store.name}, against {DELAY_MS} ms for each",
                          DATASETS[1].files * DELAY_MS / 1000 / result["hivefdw"].seconds, 4)
