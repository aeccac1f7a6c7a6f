"""The whole job, from CSV files to written tables: ./parallax beside a script on pandas and cca_zoo or mofapy2.

Every time is that of a new process. Ours also saves the model and writes the report, which the script does not.
"""
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import harness
from workflow_script import RIDGES

OURS, THEIRS = harness.SCRATCH / "ours", harness.SCRATCH / "theirs"
REPEATS = 3


def ours(workload: str, verb: str, method: str, *options: object) -> float:
    harness.time_process([harness.PARALLAX, "--help"], 1)  # It builds itself on first use.
    return harness.time_process([harness.PARALLAX, verb, method, *harness.workload_files(workload), *options, "--out", OURS], REPEATS)


def theirs(workload: str, job: str, variable: str, repeats: int = REPEATS) -> float | None:
    checkout = harness.supplied(variable, variable.lower())
    script = [sys.executable, harness.SUITES / "workflow_script.py", job, checkout, THEIRS]
    return checkout and harness.time_process([*script, *harness.workload_files(workload)], repeats)


def summary(folder: Path) -> dict:
    return json.loads((folder / "summary.json").read_text())


def agreement(our_table: str) -> float:
    """The smallest canonical correlation between the two sides' scores, which no sign or rotation sways."""
    tables = [pd.read_csv(file, index_col=0) for file in (OURS / our_table, THEIRS / "scores_view0.csv")]
    a, b = (np.linalg.qr((table - table.mean()).to_numpy())[0] for table in tables)
    return float(np.linalg.svd(a.T @ b, compute_uv=False).min())


def report(case: str, peer: str, our_seconds: float, peer_seconds: float, correct: bool, **figures: object) -> None:
    harness.report(case, peer, peer_seconds / our_seconds, cold=True, correct=correct, seconds=our_seconds, peer_seconds=peer_seconds,
                   report_megabytes=(OURS / "report.html").stat().st_size / 1e6, **figures)


def classic_tall() -> None:
    if peer := theirs("classic-tall", "cca", "CCA_ZOO"):
        own = ours("classic-tall", "fit", "cca", "-k", 2)
        same = np.allclose(summary(OURS)["correlations"], summary(THEIRS)["correlations"], atol=1e-7, rtol=0)
        report("classic-tall", "pandas-cca_zoo", own, peer, same and agreement("scores_view0.csv") > 0.9999)


def gfa_wide() -> None:
    if peer := theirs("gfa-wide", "gfa", "MOFAPY2"):
        own = ours("gfa-wide", "fit", "gfa", "-k", 20)
        factors = summary(OURS)["components"]
        report("gfa-wide", "pandas-mofapy2", own, peer, factors == 9 and agreement("scores.csv") > 0.99,
               factors=factors, peer_factors=summary(THEIRS)["components"])


def ridge_grid(workload: str) -> None:
    """The two sides deal their own folds, so their best held-out correlations agree only roughly."""
    if peer := theirs(workload, "grid", "CCA_ZOO", repeats=1):
        own = ours(workload, "tune", "rcca", "-k", 2, "--grid", "c=" + ",".join(map(str, RIDGES)))
        found, expected = summary(OURS)["tuning"]["selection_score"], summary(THEIRS)["held_out"]
        report(f"ridge-grid-{workload}", "pandas-cca_zoo", own, peer, abs(found - expected) < 1e-3,
               held_out=found, peer_held_out=expected, peer_search_seconds=summary(THEIRS)["search_seconds"])


def start_up(method: str) -> None:
    """A whole small fit beside Python's imports alone."""
    peer = harness.time_process([sys.executable, "-c", "import pandas, sklearn"], REPEATS)
    own = ours("small", "fit", method, "-k", 2 if method == "cca" else 5)
    report(f"start-up-{method}", "python-imports", own, peer, summary(OURS)["components"] == 2)


if __name__ == "__main__":
    harness.main({
        "classic-tall": classic_tall,
        "gfa-wide": gfa_wide,
        "ridge-grid-classic-tall": partial(ridge_grid, "classic-tall"),
        "start-up-cca": partial(start_up, "cca"),
        "start-up-gfa": partial(start_up, "gfa"),
    })
