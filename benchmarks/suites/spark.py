"""Past memory and past one machine: Spark in local mode and as a standalone cluster on loopback, and streamed CSV.

It needs 14 GB of memory and 5 GB of scratch space. Spark's jars come from Maven.
"""
import contextlib
import json
import os
import socket
import subprocess
import time
from functools import cache
from pathlib import Path
from typing import Iterator

import numpy as np
import pandas

import harness

TARGET = harness.ROOT / "cca-models" / "spark" / "target"
BUNDLE = TARGET / "parallax-spark.jar"
LOOPBACK = "127.0.0.1"
ENVIRONMENT = os.environ | {
    "SPARK_HOME": str(TARGET / "spark"),
    "SPARK_SCALA_VERSION": "2.13",
    "SPARK_LOCAL_IP": LOOPBACK,
    "SPARK_LOCAL_DIRS": str(harness.SCRATCH),
    "OPENBLAS_NUM_THREADS": "1",
}
# What Spark's own scripts give a JVM.
OPENED = ["java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar"]
JAVA = ["java", "--add-modules=jdk.incubator.vector", *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED)]
JAVA += ["-cp", str(TARGET / "spark" / "jars" / "*")]


@cache
def driver() -> Path:
    """Builds the bundle and Spark's folder of jars, and returns a jar of the benchmark's own classes."""
    if "NO_BUILD" not in os.environ or not BUNDLE.exists():
        goal = ["--projects", "cca-models/spark", "--also-make", "-Pbundle", "-Dquick", "-DskipTests", "package"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=harness.ROOT, check=True, stdout=2)
    (TARGET / "spark" / "RELEASE").touch()
    jar = harness.SCRATCH / "driver.jar"
    subprocess.run(["jar", "--create", "--file", jar, "-C", TARGET / "test-classes", "parallax"], check=True)
    return jar


def submit(master: str, *arguments: object, heap: str = "2g") -> str:
    """Runs spark-submit, and returns what the job printed. MLlib gets the peers' OpenBLAS."""
    blas = Path(os.environ["PARALLAX_PEERS"]) / "env" / "lib" / "libopenblas.so.0"
    settings = ["spark.ui.enabled=false", f"spark.driver.host={LOOPBACK}", "spark.memory.fraction=0.8"]
    # Larger batches of cached rows would each waste part of a region of the heap.
    settings += ["spark.sql.inMemoryColumnarStorage.batchSize=200"]
    command = [*JAVA, f"-Xmx{heap}", "-Xmn256m", f"-Ddev.ludovic.netlib.blas.nativeLibPath={blas}", "org.apache.spark.deploy.SparkSubmit"]
    command += ["--master", master, *(part for setting in settings for part in ("--conf", setting)), *arguments]
    done = subprocess.run([str(part) for part in command], env=ENVIRONMENT, cwd=harness.SCRATCH, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-5000:])
    return done.stdout


def timed(master: str, *arguments: object, heap: str = "2g") -> dict:
    output = submit(master, "--jars", BUNDLE, "--class", "parallax.cca.spark.TimeSpark", driver(), *arguments, heap=heap)
    return json.loads(output.strip().splitlines()[-1])


def ppca(rows: int = 5_000_000) -> None:
    run = timed("local[*]", "ppca", rows, heap="13g")
    harness.report(
        "ppca", "MLlib-PCA", run["peer_seconds"] / run["ours_seconds"], cold=False, correct=run["gap"] < 1e-6, rows=rows,
        core_microseconds_per_row=1e6 * run["ours_cpu_seconds"] / rows, **run,
    )


def pcca(rows: int = 100_000_000) -> None:
    run = timed("local[*]", "pcca", rows)
    # The cross-covariance has a relative error of about 2 / sqrt(rows).
    correct = run["rows_generated"] == run["samples"] == rows and run["max_rhat"] < 1.01 and run["gap"] < 10 / rows**0.5
    harness.report(
        "pcca", "one-pass", run["pass_seconds"] / (run["pass_seconds"] + run["sampling_seconds"]), cold=True, correct=correct,
        core_microseconds_per_row=1e6 * run["pass_cpu_seconds"] / rows, **run,
    )


@contextlib.contextmanager
def standalone() -> Iterator[tuple[str, list[int]]]:
    """A master and two workers of one core each. Yields the master's address and the workers' process ids."""
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    address, logs, daemons = f"spark://{LOOPBACK}:{port}", [], []

    def start(name: str, ready: str, *arguments: object) -> None:
        logs.append(harness.SCRATCH / f"daemon-{len(logs)}.log")
        command = [*JAVA, "-Xmx512m", "-Dspark.master.rest.enabled=false", f"org.apache.spark.deploy.{name}"]
        command += ["--host", LOOPBACK, "--webui-port", 0, *arguments]
        with logs[-1].open("w") as log:
            daemons.append(subprocess.Popen([str(part) for part in command], env=ENVIRONMENT, stdout=log, stderr=log))
        deadline = time.monotonic() + 120
        while ready not in logs[-1].read_text():
            if daemons[-1].poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(logs[-1].read_text()[-5000:])
            time.sleep(0.2)

    try:
        start("master.Master", "ALIVE", "--port", port)
        for work in (harness.SCRATCH / "worker-1", harness.SCRATCH / "worker-2"):
            start("worker.Worker", "Successfully registered", "--cores", 1, "--memory", "1g", "--work-dir", work, address)
        yield address, [worker.pid for worker in daemons[1:]]
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


def cluster(rows: int = 4_000_000) -> None:
    local = timed("local[*]", "cluster", rows, 0)
    with standalone() as (master, workers):
        run = timed(master, "cluster", rows, workers[0])
    gap = max(float(np.abs(np.subtract(run.pop(key), local[key])).max()) for key in ("weights", "first_scores"))
    correct = gap < 1e-8 and run["samples"] == rows and run["executors_lost"] >= 1
    harness.report("cluster", "local", local["fit_seconds"] / run["fit_seconds"], cold=True, correct=correct, gap=gap, **run)


def command(*arguments: object, heap: str = "128m") -> tuple[float, float, float]:
    """The seconds, the CPU seconds and the peak resident megabytes of ./parallax."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [harness.ROOT / "parallax", *map(str, arguments)], env=os.environ | {"JAVA_OPTS": f"-Xmx{heap}"}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"parallax {arguments} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def example(rows: int = 32_000) -> None:
    """The spark-submit example, whose model the command then applies to the first row."""
    table, result = harness.SCRATCH / "study.parquet", harness.SCRATCH / "result"
    timed("local[*]", "parquet", rows, table)
    start = time.perf_counter()
    submit("local[*]", BUNDLE, table, result, "gfa", "view0,view1", "latentDimensions=6")
    seconds = time.perf_counter() - start
    first = timed("local[*]", "first", 1, table, result / "scores")
    files = [harness.SCRATCH / f"{view}.csv" for view in ("view0", "view1")]
    for file in files:
        values = {name: [value] for name, value in first.items() if name.startswith(file.stem)}
        pandas.DataFrame({"id": ["first"]} | values).to_csv(file, index=False)
    command("transform", result / "model", *files, "--out", harness.SCRATCH / "scores.csv")
    scores = pandas.read_csv(harness.SCRATCH / "scores.csv", index_col="id").to_numpy()[0]
    correct = len(scores) == 3 and np.allclose(scores, first["scores"], rtol=0, atol=1e-8)
    harness.report("example", "none", 1.0, cold=True, correct=correct, seconds=seconds)


@cache
def tables(rows: int) -> list[Path]:
    """Views of 60 and 40 features, in which the same 50,000 rows recur under new ids."""
    rng = np.random.default_rng(0)
    z, paths = rng.standard_normal((50_000, 3)), []
    for width in (60, 40):
        x = z @ rng.standard_normal((3, width)) + rng.standard_normal((len(z), width))
        lines = [",".join(f"{value:.6g}" for value in row) + "\n" for row in x.tolist()]
        paths.append(harness.SCRATCH / f"{rows}-{width}.csv")
        with paths[-1].open("w") as file:
            file.write("id," + ",".join(f"f{j}" for j in range(width)) + "\n")
            for first in range(0, rows, len(z)):
                file.write("".join(f"s{first + i},{line}" for i, line in enumerate(lines)))
    return paths


def streamed(method: str, k: int) -> None:
    """Ten times the rows in a heap of 128 MB. A ratio above 1 means less than eleven times as long."""
    command("--help")
    runs = []
    for rows in (500_000, 5_000_000):
        out = harness.SCRATCH / f"{method}-{rows}"
        cost = command("fit", method, *tables(rows), "-k", k, "--out", out)
        summary = json.loads((out / "summary.json").read_text())
        with next(out.glob("scores_*.csv")).open() as scores:
            whole = summary["samples"] == rows == sum(1 for _ in scores) - 1
        runs.append((*cost, summary["correlations"][:3], whole))
    (small, small_cpu, small_memory, expected, _), (large, large_cpu, large_memory, found, whole) = runs
    harness.report(
        f"csv-{method}", "a-tenth-of-the-rows", 11 * small / large, cold=True, correct=whole and np.allclose(found, expected, atol=1e-3),
        seconds=large, tenth_seconds=small, cpu_seconds=large_cpu, tenth_cpu_seconds=small_cpu,
        resident_megabytes=large_memory, tenth_resident_megabytes=small_memory,
    )


if __name__ == "__main__":
    harness.main({
        "ppca": ppca, "pcca": pcca, "cluster": cluster, "example": example,
        "csv-cca": lambda: streamed("cca", 3), "csv-gfa": lambda: streamed("gfa", 6),
    })
