"""Long-lived processes of psql and of the peers, so that no timing includes a start-up."""

import os
import subprocess
import threading
import time
from pathlib import Path

END = "--end of output--"
CORES = len(os.sched_getaffinity(0))


class QueryError(Exception):
    """A statement failed."""


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def process_stat(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state onwards."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def cpu_seconds(pid: int) -> float:
    """Processor time used by a process and by its children that have ended."""
    clock = ~pid << 3 | 2  # What clock_getcpuclockid() returns on Linux.
    children = sum(map(int, process_stat(pid)[13:15])) / os.sysconf("SC_CLK_TCK")
    return time.clock_gettime(clock) + children


class Session:
    """A client that reads SQL from a pipe and exits at the first error."""

    def __init__(self, command: list[str], print_end: str, **variables: str) -> None:
        self.print_end = print_end
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8", errors="replace", env=os.environ | variables)

    def run(self, sql: str) -> str:
        """Run statements, and return their rows with tabs between the fields."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{sql}\n;\n{self.print_end}\n")
        self.process.stdin.flush()
        lines: list[str] = []
        for line in self.process.stdout:
            if line == END + "\n":
                return "".join(lines)
            lines.append(line)
        self.process.wait()
        raise QueryError("".join(lines[-8:]).strip())

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)

    def is_open(self) -> bool:
        return self.process.poll() is None

    def close(self) -> None:
        if self.is_open():
            self.process.communicate()


class Postgres(Session):
    """psql, on the cluster whose socket is in the directory "host"."""

    def __init__(self, host: str, setup: str = "") -> None:
        super().__init__(["psql", "-XqAt", "-F\t", "-vON_ERROR_STOP=1", "-h", host],
                         f"\\echo {END}")
        self.backend = int(self.run("SET client_min_messages = error; SELECT pg_backend_pid()"))
        self.postmaster = int(process_stat(self.backend)[1])
        self.run(setup)

    def cpu_seconds(self) -> float:
        return super().cpu_seconds() + cpu_seconds(self.backend) + cpu_seconds(self.postmaster)

    def shell(self, command: str) -> None:
        """Run a command as the server's user."""
        self.run(f"COPY (SELECT WHERE false) TO PROGRAM {literal(command)}")

    def peak_megabytes(self, sql: str) -> float:
        """Run SQL, and return the largest peak resident size of the backend and its workers."""
        children = Path(f"/proc/{self.postmaster}/task/{self.postmaster}/children")
        others = set(children.read_text().split()) - {str(self.backend)}
        peaks = [0]
        done = threading.Event()

        def sample() -> None:
            for pid in set(children.read_text().split()) - others:
                try:
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks.append(int(status.partition("VmHWM:")[2].split()[0]))
                except (OSError, IndexError):
                    pass  # The worker has just ended.

        def watch() -> None:
            while not done.wait(0.002):
                sample()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            self.run(sql)
        finally:
            done.set()
            watcher.join()
        sample()
        return max(peaks) / 1024


class DuckDB(Session):
    """DuckDB's shell on an in-memory database, with a thread for each core."""

    def __init__(self, setup: str = "") -> None:
        program = os.environ.get("DUCKDB") or subprocess.check_output(
            ["test/harness/find-tool", "duckdb"], text=True).strip()
        super().__init__(
            [program, "-init", os.devnull, "-batch", "-bail", "-list", "-noheader",
             "-separator", "\t", "-nullvalue", ""], f".print {END}")
        self.run(f"SET threads = {CORES}; SET autoinstall_known_extensions = false; {setup}")


class NodePeer(Session):
    """DuckDB 2 or ClickHouse, run by peer.js, with a thread for each core."""

    def __init__(self, engine: str) -> None:
        modules = subprocess.check_output(
            ["test/harness/find-tool", "npm", "peers", "@duckdb/node-api@2.0.0-r.1", "chdb@3.4.0"],
            text=True).strip()
        super().__init__(["node", "bench/peer.js", engine, str(CORES)], "END", NODE_PATH=modules)
