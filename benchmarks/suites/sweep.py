"""Times every feature on inputs that nothing was tuned to, and again with ten times the rows, features, factors or draws.

A line's ratio is 10 over the worst of those growths, so under 1 means faster than in proportion. Some jobs need that:
a covariance grows with the square of the features. The command is timed beside Python importing its libraries.
"""
import os
import subprocess
import sys
import time
from collections import defaultdict

import numpy as np

import harness

METHODS = """pcca vbcca gfa ppca cca rcca pls mcca gcca tcca kcca ccaey plsey stochastic-ccaey elastic-net multitask-elastic-net omp
    pmd admm ipls span waijenborg parkhomenko sar huber ransac trimmed projection-pursuit""".split()
GROUPS = ["files", "analysis", "regression", "factors", "sites"]
AXES = ["rows", "features", "factors", "draws"]


def api(group: str) -> None:
    features = defaultdict(dict)
    for timing in harness.java("sweep.Sweep", group, harness.SCRATCH)["timings"]:
        features[timing["feature"]][timing["size"]] = timing
    for feature, sizes in features.items():
        faults = {size: timing["fault"] for size, timing in sizes.items() if timing["fault"]}
        growths = [sizes[axis]["seconds"] / sizes["base"]["seconds"] for axis in AXES if axis in sizes and "base" in sizes]
        harness.report(
            f"{group} {feature}", "growth in proportion", 10 / max(growths, default=np.inf), cold=False,
            correct=set(faults.values()) <= {"stopped"}, faults=faults,
            milliseconds={size: round(1000 * timing["seconds"], 2) for size, timing in sizes.items()},
            allocated_mb={size: round(timing["megabytes"], 1) for size, timing in sizes.items()})


def run(*command: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def command() -> None:
    parallax = harness.ROOT / "parallax"
    run(parallax, "--help")
    python = min(run(sys.executable, "-c", "import pandas, sklearn.cross_decomposition")[0] for _ in range(3))
    random = np.random.default_rng(0)
    for size, rows, features in [("small", 80, 6), ("base", 7000, 24), ("rows", 70000, 24), ("features", 7000, 240)]:
        factors = random.standard_t(5, (rows, 2))
        views = [harness.SCRATCH / f"{name}.csv" for name in "ab"]
        for view in views:
            values = factors @ random.normal(size=(2, features)) + random.normal(size=(rows, features))
            np.savetxt(view, np.c_[np.arange(rows), values], ["s%d"] + ["%.6g"] * features, ",", comments="",
                       header=",".join(["id"] + [f"f{j}" for j in range(features)]))
        fit, out = harness.SCRATCH / f"fit-{size}", harness.SCRATCH / f"out-{size}"
        for name, arguments in {
            "fit rcca": ["fit", "rcca", *views, "-k", 2, "--out", f"{out}-rcca"],
            "fit gfa": ["fit", "gfa", *views, "-k", 4, "--out", fit],
            "transform": ["transform", fit, *views, "--out", f"{out}-scores.csv"],
            "predict": ["predict", fit, views[0], "--target", "b", "--out", f"{out}-b.csv"],
            "impute": ["impute", fit, *views, "--out", f"{out}-filled"],
        }.items():
            seconds, megabytes = run(parallax, *arguments)
            harness.report(f"command {name} {size}", "import scikit-learn and pandas", python / seconds, cold=True,
                           correct=os.path.exists(arguments[-1]), seconds=seconds, peak_mb=megabytes)


if __name__ == "__main__":
    harness.main({group: lambda group=group: api(group) for group in METHODS + GROUPS} | {"command": command})
