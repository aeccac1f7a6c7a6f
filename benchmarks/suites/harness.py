"""What every suite shares: running our side and R, scratch space, and the lines that a suite prints."""
import atexit
import importlib
import importlib.metadata
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType
from typing import Callable, Iterable
from unittest import mock

import workloads

SUITES = Path(__file__).resolve().parent
ROOT = SUITES.parents[1]
PARALLAX = ROOT / "parallax"
TARGET = SUITES.parent / "target"
SUITE = Path(sys.argv[0]).stem

SCRATCH = Path(tempfile.mkdtemp(prefix="parallax-benchmark-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def java(main_class: str, *args: object, options: Iterable[str] = (), class_path: str | None = None) -> dict:
    """Runs a class under parallax.benchmarks in a new JVM, with this build's libraries unless `class_path` gives others.

    Returns its last line, parsed, plus `process_seconds`.
    """
    whole_path = os.pathsep.join([str(TARGET / "classes"), class_path or str(TARGET / "lib" / "*")])
    return _json_from(["java", *options, "-cp", whole_path, f"parallax.benchmarks.{main_class}", *args])


def rscript(script: str, *args: object, environment: str = "r") -> dict:
    """Runs an R script from this folder. Returns its last line, parsed, plus `process_seconds`."""
    prefix = Path(os.environ["PARALLAX_PEERS"]) / environment
    return _json_from(["micromamba", "run", "--prefix", prefix, "Rscript", SUITES / script, *args])


def _json_from(command: list) -> dict:
    start = time.perf_counter()
    output = subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.strip().splitlines()[-1]) | {"process_seconds": time.perf_counter() - start}


def time_process(command: list, repeats: int) -> float:
    """The median seconds of a command in a new process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([str(part) for part in command], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def workload_files(name: str, seed: int = 0) -> list[Path]:
    """The views of a workload as CSV files."""
    folder = SCRATCH / f"{name}-{seed}"
    if not folder.exists():
        workloads.write(name, folder, seed)
    return sorted(folder.glob("view*.csv"))


def supplied(variable: str, what: str) -> Path | None:
    """The folder that an environment variable names, or None after saying that it is missing."""
    if variable not in os.environ:
        note(f"Skipping {what}: set {variable} to a copy of it.")
        return None
    return Path(os.environ[variable])


def imported(variable: str, module: str) -> ModuleType | None:
    """A module of the checkout that an environment variable names, if it is `supplied`."""
    package = module.split(".")[0]
    folder = supplied(variable, package)
    if folder is None:
        return None
    sys.path.insert(0, str(folder))
    # A checkout is not installed, so it has no version to read.
    version = importlib.metadata.version
    with mock.patch("importlib.metadata.version", lambda name: "0" if name == package else version(name)):
        return importlib.import_module(module)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def report(case: str, peer: str, ratio: float, *, cold: bool, correct: bool, **figures: object) -> None:
    """Prints one result. A ratio above 1 means that we are ahead."""
    line = {"suite": SUITE, "case": case, "peer": peer, "ratio": ratio, "cold": cold, "correct": bool(correct)}
    rounded = {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in (line | figures).items()}
    print(json.dumps(rounded), flush=True)


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def main(cases: dict[str, Callable[[], object]], summarise: Callable[[dict], None] = lambda results: None) -> None:
    """Runs the cases named on the command line, or else all, and passes what they return to `summarise`."""
    names = sys.argv[1:] or list(cases)
    if unknown := [name for name in names if name not in cases]:
        sys.exit(f"No such case: {', '.join(unknown)}. The cases are: {', '.join(cases)}.")
    summarise({name: cases[name]() for name in names})
