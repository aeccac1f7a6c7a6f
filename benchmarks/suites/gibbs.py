"""The Gibbs engine: effective draws per second of wide PCCA and of spike-and-slab GFA, and the full tests of its correctness.

Both sides are scored by the smallest bulk ESS over the noise, the diagonal of W W' and its first off-diagonal, which no rotation changes.
PCCA's peer is NUTS: that of the build whose class path PARALLAX_BASELINE gives, or else that of this one.
"""
import os
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import arviz
import numpy as np
from scipy.optimize import linear_sum_assignment

import harness
import workloads

PCCA_FACTORS = 3
SPARSE_FACTORS = 8
SPARSE_ROWS = 200
SPARSE_WIDTHS = (100, 60, 40)
# Which views each planted factor loads on.
SPARSE_PATTERN = np.array([[1, 1, 1], [1, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 1]])


@dataclass(frozen=True)
class Fit:
    """`loadings` is by feature, factor, chain and draw, and `invariants` by quantity, chain and draw."""

    record: dict
    loadings: np.ndarray
    invariants: np.ndarray

    def compute_ess(self) -> np.ndarray:
        return np.array([arviz.ess(draws, method="bulk") for draws in self.invariants if np.ptp(draws) > 0])


def run_fit(run: Callable[[Path], dict], view_count: int, factor_count: int) -> Fit:
    directory = Path(tempfile.mkdtemp(dir=harness.SCRATCH))
    record = run(directory)
    loadings, noise = (
        np.concatenate([np.fromfile(directory / f"{site}{view}", ">f8") for view in range(view_count)]).reshape(-1, record["chains"], record["draws"])
        for site in ("W", "noise")
    )
    loadings = loadings.reshape(-1, record.get("factors", factor_count), *loadings.shape[1:])
    return Fit(record, loadings, np.concatenate([noise, (loadings**2).sum(axis=1), (loadings[1:] * loadings[:-1]).sum(axis=1)]))


def run_ours(engine: str, factor_count: int, files: list[Path], class_path: str | None = None) -> Fit:
    time_fit = partial(harness.java, "gibbs.TimeFactors", engine, factor_count, class_path=class_path)
    return run_fit(lambda directory: time_fit(directory, *files), len(files), factor_count)


def compare(case: str, peer: str, theirs: Fit, ours: Fit, correct: bool, **figures: object) -> None:
    our_ess, their_ess = ours.compute_ess(), theirs.compute_ess()
    ess_ratio = float(our_ess.min() / their_ess.min())
    harness.report(
        case, peer, ess_ratio * theirs.record["seconds"] / ours.record["seconds"], cold=True, correct=correct,
        cpu_ratio=ess_ratio * theirs.record["cpu_seconds"] / ours.record["cpu_seconds"],
        ours_seconds=ours.record["seconds"], peer_seconds=theirs.record["seconds"],
        ours_cpu_seconds=ours.record["cpu_seconds"], peer_cpu_seconds=theirs.record["cpu_seconds"],
        ours_ess=float(our_ess.min()), peer_ess=float(their_ess.min()),
        ours_median_ess=float(np.median(our_ess)), peer_median_ess=float(np.median(their_ess)), **figures,
    )


def compare_pcca(case: str, files: list[Path]) -> None:
    baseline = os.environ.get("PARALLAX_BASELINE")
    ours, theirs = run_ours("auto", PCCA_FACTORS, files), run_ours("nuts", PCCA_FACTORS, files, baseline)
    compare(
        case, "baseline-nuts" if baseline else "nuts", theirs, ours, ours.record["converged"],
        engine=ours.record["engine"], peer_converged=theirs.record["converged"],
    )


def compare_breast() -> None:
    if directory := harness.supplied("MULTIVIEW_DATA", "breast-tcga"):
        compare_pcca("pcca-breast", [directory / "breast-tcga" / "train" / f"{view}.csv" for view in ("mrna", "mirna", "protein")])


def plant_sparse_factors(seed: int) -> tuple[list[Path], np.ndarray]:
    """The views' files, and the support of the loadings: 30% of each active block, well above the noise."""
    rng = np.random.default_rng(seed)
    shape = (sum(SPARSE_WIDTHS), len(SPARSE_PATTERN))
    support = (rng.random(shape) < 0.3) & np.repeat(SPARSE_PATTERN.T, SPARSE_WIDTHS, axis=0).astype(bool)
    loadings = support * rng.choice([-1, 1], shape) * rng.uniform(0.5, 1.5, shape)
    table = rng.standard_normal((SPARSE_ROWS, shape[1])) @ loadings.T + 0.7 * rng.standard_normal((SPARSE_ROWS, shape[0]))
    directory = harness.SCRATCH / f"sparse-{seed}"
    workloads.write_views(np.split(table, np.cumsum(SPARSE_WIDTHS)[:-1], axis=1), directory)
    return sorted(directory.glob("view*.csv")), support


def compute_f1(fit: Fit, support: np.ndarray) -> float:
    """Of the loadings that most draws include, under the best matching of factors. Those of a spare factor are false positives."""
    selected = (fit.loadings != 0).mean(axis=(2, 3)) > 0.5
    overlap = selected.T.astype(int) @ support.astype(int)
    return float(2 * overlap[linear_sum_assignment(overlap, maximize=True)].sum() / (selected.sum() + support.sum()))


def compare_spike_and_slab() -> None:
    if directory := harness.supplied("GFA", "R's GFA package"):
        files, support = plant_sparse_factors(0)
        ours = run_ours("spike-and-slab", SPARSE_FACTORS, files)
        theirs = run_fit(lambda output: harness.rscript("gibbs_gfa.R", directory, SPARSE_FACTORS, output, *files), len(files), SPARSE_FACTORS)
        f1 = compute_f1(ours, support)
        compare("spike-and-slab", "GFA", theirs, ours, f1 >= 0.95, ours_f1=f1, peer_f1=compute_f1(theirs, support))


def check_support() -> None:
    scores = [compute_f1(run_ours("spike-and-slab", SPARSE_FACTORS, files), support) for files, support in map(plant_sparse_factors, range(1, 4))]
    harness.report("support", "truth", min(scores), cold=True, correct=min(scores) >= 0.95, f1=scores)


def check_p_values(case: str, count: int) -> None:
    """Correct if no quantity fails at 1% with Bonferroni's correction. The ratio is the smallest corrected p-value."""
    by_model = harness.java("gibbs.GibbsChecks", case, count)["p_values"]
    test_count = sum(map(len, by_model.values()))
    smallest = {model: float(f"{min(values):.3g}") for model, values in by_model.items()}
    corrected = min(1.0, min(smallest.values()) * test_count)
    harness.report(case, "truth", corrected, cold=False, correct=corrected > 0.01, tests=test_count, smallest_p_values=smallest)


if __name__ == "__main__":
    harness.main({
        "pcca-breast": compare_breast,
        "pcca-wide": lambda: compare_pcca("pcca-wide", harness.workload_files("pcca-wide")),
        "spike-and-slab": compare_spike_and_slab,
        "support": check_support,
        "calibration": partial(check_p_values, "calibration", 300),
        "geweke": partial(check_p_values, "geweke", 200_000),
    })
