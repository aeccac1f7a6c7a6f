"""GFA of sparse counts from an .h5ad file in a 2 GB heap, beside mofapy2's Poisson likelihood on the largest part that it holds in 8 GB."""
import contextlib
import io
import multiprocessing
import os
import resource
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

import harness

CELLS, GENES, FACTORS, STARTING_FACTORS = 100_000, 5000, 8, 15
SMALL_CELLS, SMALL_GENES = 2000, 1000
BLOCK_ROWS, HELD_OUT_ROWS, HELD_OUT_SHARE = 1000, 200, 0.2
MIN_RATE = 1e-4  # The floor of mofapy2's rates.
PEER_BYTES, TIMED_SWEEPS = 8e9, 3


@dataclass
class Counts:
    """Training counts with NaN in the held-out cells, the complete first rows, and the planted scores."""
    training: sparse.csr_matrix
    first_rows: np.ndarray
    scores: np.ndarray

    def compute_deviance(self, rates: np.ndarray) -> float:
        """The mean Poisson deviance of the held-out cells, given the predicted rates of the first rows."""
        is_held_out = np.isnan(self.training[:HELD_OUT_ROWS].toarray())
        counts, rates = self.first_rows[is_held_out], np.maximum(rates[is_held_out], MIN_RATE)
        return float(2 * np.mean(xlogy(counts, counts / rates) - counts + rates))


@dataclass
class PeerFit:
    seconds: float
    sweep_seconds: list[float]
    peak_bytes: int
    deviance: float


def simulate_counts(cell_count: int, gene_count: int, likelihood: str = "poisson") -> Counts:
    """About 7% of the cells are not zero, and the totals of the rows vary tenfold. Fewer rows are the first rows of more."""
    random = np.random.default_rng(0)
    loadings = random.normal(0, 0.5 * 0.96 ** np.arange(FACTORS), (gene_count, FACTORS))
    intercepts = random.normal(-3.9, 1.3, gene_count)
    is_held_out = random.random((HELD_OUT_ROWS, gene_count)) < HELD_OUT_SHARE
    blocks, scores = [], []
    for first in range(0, cell_count, BLOCK_ROWS):
        scores.append(random.normal(size=(BLOCK_ROWS, FACTORS)))
        rates = np.exp(scores[-1] @ loadings.T + intercepts + random.normal(0, 0.5, (BLOCK_ROWS, 1)))
        if likelihood == "negative-binomial":
            rates *= random.gamma(2, 0.5, rates.shape)
        block = random.poisson(rates).astype(np.float32)
        if first == 0:
            first_rows = block[:HELD_OUT_ROWS].copy()
            block[:HELD_OUT_ROWS][is_held_out] = np.nan
        blocks.append(sparse.csr_matrix(block))
    return Counts(sparse.vstack(blocks, "csr")[:cell_count], first_rows, np.vstack(scores)[:cell_count])


def fit_ours(counts: Counts, likelihood: str) -> dict[str, float]:
    """Times a whole `parallax fit gfa`, with its result directory and report."""
    data, result, imputed = (harness.SCRATCH / name for name in ("rna.h5ad", "result", "imputed"))
    environment = os.environ | {"JAVA_OPTS": "-Xmx2g"}
    run = partial(subprocess.run, check=True, env=environment, stdout=subprocess.DEVNULL)
    run([harness.PARALLAX, "--help"])  # It builds itself on first use.
    anndata.AnnData(counts.training).write_h5ad(data)
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    run([harness.PARALLAX, "fit", "gfa", data, "--likelihood", f"rna={likelihood}", "--out", result])
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    anndata.AnnData(counts.training[:HELD_OUT_ROWS]).write_h5ad(data)
    run([harness.PARALLAX, "impute", result, data, "--out", imputed])
    scores = pd.read_csv(result / "scores_rna.csv", index_col=0).to_numpy()
    bases = [np.linalg.qr(matrix - matrix.mean(0))[0] for matrix in (scores, counts.scores)]
    return {"ours_seconds": seconds, "ours_cpu_seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            "ours_deviance": counts.compute_deviance(pd.read_csv(imputed / "rna.csv", index_col=0).to_numpy()), "factors": scores.shape[1],
            "least_correlation": float(np.linalg.svd(bases[0].T @ bases[1], compute_uv=False).min())}


def run_peer(cell_count: int, gene_count: int, max_sweeps: int) -> PeerFit:
    """Its fast mode without spike and slab, dropping factors as in the variational suite. The seconds are of CPU time."""
    counts = simulate_counts(cell_count, gene_count)
    entry = harness.imported("MOFAPY2", "mofapy2.run.entry_point").entry_point
    start = time.process_time()
    sweep_starts = []
    with contextlib.redirect_stdout(io.StringIO()):
        peer = entry()
        peer.set_data_matrix([[counts.training.toarray()]], likelihoods=["poisson"])
        peer.set_model_options(factors=STARTING_FACTORS, spikeslab_weights=False, ard_weights=True)
        peer.set_train_options(iter=max_sweeps + 1, convergence_mode="fast", freqELBO=1, dropR2=0.001, seed=1, quiet=True)
        peer.build()
        scores = peer.model.nodes["Z"]
        update = scores.update
        scores.update = lambda *args: (sweep_starts.append(time.process_time()), update(*args))
        peer.run()
    seconds = time.process_time() - start
    nodes = peer.model.nodes
    predictor = nodes["Z"].getExpectation()[:HELD_OUT_ROWS] @ nodes["W"].getExpectation()[0].T
    pseudo_data = nodes["Y"].getNodes()[0]
    # Its own imputation leaves the intercepts out. It gets the better of both.
    deviance = min(counts.compute_deviance(pseudo_data.ratefn(predictor + offset)) for offset in (0, np.asarray(pseudo_data.means)))
    return PeerFit(seconds, np.diff(sweep_starts).tolist(), 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, deviance)


@cache
def fit_peer(cell_count: int, gene_count: int, max_sweeps: int = 1000) -> PeerFit:
    """Runs in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run_peer, cell_count, gene_count, max_sweeps).result()


def compare_small() -> None:
    if harness.supplied("MOFAPY2", "mofapy2"):
        peer, ours = fit_peer(SMALL_CELLS, SMALL_GENES), fit_ours(simulate_counts(SMALL_CELLS, SMALL_GENES), "poisson")
        harness.report("small", "mofapy2", peer.seconds / ours["ours_cpu_seconds"], cold=True, correct=ours["ours_deviance"] <= peer.deviance,
                       peer_cpu_seconds=peer.seconds, peer_sweeps=len(peer.sweep_seconds) + 1, peer_deviance=peer.deviance, **ours)


def compare_largest_part() -> None:
    """mofapy2's time is that of its first sweeps, and then of as many as it takes on the small table."""
    if harness.supplied("MOFAPY2", "mofapy2"):
        low, high = (fit_peer(rows, GENES, 1).peak_bytes for rows in (BLOCK_ROWS, 2 * BLOCK_ROWS))
        cell_count = BLOCK_ROWS * (1 + int((PEER_BYTES - low) / (high - low)))
        peer, small = fit_peer(cell_count, GENES, TIMED_SWEEPS), fit_peer(SMALL_CELLS, SMALL_GENES).sweep_seconds
        # Later sweeps are faster, once it has dropped factors.
        later_seconds = min(peer.sweep_seconds) * sum(small[TIMED_SWEEPS - 1:]) / min(small[:TIMED_SWEEPS - 1])
        ours = fit_ours(simulate_counts(cell_count, GENES), "poisson")
        harness.report("largest-part", "mofapy2", (peer.seconds + later_seconds) / ours["ours_cpu_seconds"], cold=True, correct=ours["factors"] == FACTORS,
                       cells=cell_count, peer_peak_bytes=peer.peak_bytes, peer_cpu_seconds=peer.seconds + later_seconds, **ours)


def fit_whole(likelihood: str) -> None:
    ours = fit_ours(simulate_counts(CELLS, GENES, likelihood), likelihood)
    harness.report(f"whole/{likelihood}", "none", float("nan"), cold=True, correct=ours["factors"] == FACTORS and ours["least_correlation"] > 0.9, **ours)


if __name__ == "__main__":
    harness.main({"small": compare_small, "largest-part": compare_largest_part}
                 | {f"whole/{likelihood}": partial(fit_whole, likelihood) for likelihood in ("poisson", "negative-binomial")})
