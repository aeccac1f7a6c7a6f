"""Probabilistic CCA by NUTS: effective draws per second, against Stan and NumPyro.

One chain for each seed, k = 3, centred and not standardised. The score is the smallest bulk or tail ESS over the entries of the implied
covariance W W' + diag(sd^2), which no rotation of W changes.
"""
from dataclasses import replace
from functools import cache, partial

import numpy as np
import scipy.linalg

import comparison
import harness
import numpyro_models
import samplers
import workloads
from comparison import SEEDS

K = 3


def implied_covariance(draws: samplers.Draws) -> np.ndarray:
    if "W" in draws:
        w, sd = draws["W"], np.exp(draws["log_sd"])
    else:
        w, sd = (np.concatenate([draws[f"{site}_view0"], draws[f"{site}_view1"]], axis=2) for site in ("W", "sd"))
    covariance = w @ np.swapaxes(w, 2, 3) + sd[..., None] ** 2 * np.eye(w.shape[2])
    return covariance[(..., *np.triu_indices(w.shape[2]))]


def centred(workload: str) -> np.ndarray:
    x = np.hstack(workloads.generate(workload))
    return x - x.mean(axis=0)


def score_runs(runs: list[samplers.Run]) -> list[samplers.Score]:
    return [samplers.score(run, implied_covariance) for run in runs]


def run_ours(workload: str, jit_seconds: int, seeds: list[int]) -> list[samplers.Run]:
    sites = [f"{site}_view{view}" for site in ("W", "sd") for view in (0, 1)]
    return samplers.parallax("pcca", harness.workload_files(workload), sites, 1, jit_seconds=jit_seconds, seeds=seeds)


@cache
def run_ours_warm(workload: str) -> list[samplers.Run]:
    return run_ours(workload, comparison.JIT_SECONDS, SEEDS)


def order_by_anchors(x: np.ndarray) -> np.ndarray:
    """An order of the features whose first K have large and nearly orthogonal loadings. Others would fix the rotation only weakly."""
    _, _, axes = np.linalg.svd(x / x.std(axis=0), full_matrices=False)
    return scipy.linalg.qr(axes[:K], pivoting=True)[2]


def run_stan(program: str, workload: str, *, is_triangular: bool = False, metric: str = "diag_e") -> list[samplers.Run]:
    x = centred(workload)
    order = order_by_anchors(x) if is_triangular else np.arange(x.shape[1])
    path = samplers.write_data({"N": x.shape[0], "P": x.shape[1], "K": K, "X": x[:, order], "triangular": int(is_triangular)})
    stan = samplers.Stan(program)
    runs = [stan.run(str(path), ["W", "log_sd"], 1, seed, metric) for seed in SEEDS]
    return [replace(run, draws={site: values[:, :, np.argsort(order)] for site, values in run.draws.items()}) for run in runs]


def compare_with_peers(workload: str, *, has_plain_peers: bool) -> None:
    runs = {
        "stan-collapsed": run_stan("pcca_collapsed", workload),
        "stan-triangular": run_stan("pcca_collapsed", workload, is_triangular=True),
        "stan-triangular-dense": run_stan("pcca_collapsed", workload, is_triangular=True, metric="dense_e"),
    }
    reference = samplers.score(samplers.pool_chains(runs["stan-collapsed"]), implied_covariance)
    if has_plain_peers:
        runs["stan-plain"] = run_stan("pcca_plain", workload)
        runs["numpyro-plain"] = samplers.numpyro(partial(numpyro_models.pcca_plain, centred(workload), K), 1, SEEDS)
    peers = {peer: score_runs(own) for peer, own in runs.items()}
    comparison.report_peers(workload, score_runs(run_ours_warm(workload)), peers, reference)
    best = max(peers, key=lambda peer: comparison.compute_rate(peers[peer]))
    cold = score_runs([run_ours(workload, 0, [seed])[0] for seed in SEEDS])
    comparison.report_peers(workload, cold, {best: peers[best]}, reference, cold=True)


def compare_tall() -> None:
    compare_with_peers("pcca-tall", has_plain_peers=False)
    short, long = (float(np.median([run.seconds for run in run_ours_warm(name)])) for name in ("pcca", "pcca-tall"))
    is_correct = not any(run.divergences for run in run_ours_warm("pcca-tall"))
    harness.report("pcca-tall", "ours-on-pcca", short / long, cold=False, correct=is_correct, ours_seconds=long, peer_seconds=short)


def compare_gradients() -> None:
    ours = harness.java("nuts.GradientBenchmark", *harness.workload_files("pcca"))
    theirs = float(np.median([1e6 * run.sampling_seconds / run.gradients for run in run_stan("pcca_collapsed", "pcca")]))
    harness.report(
        "gradient", "stan-collapsed-leapfrog", theirs / ours["microseconds"], cold=False, correct=ours["bytes"] < 1,
        ours_microseconds=ours["microseconds"], peer_microseconds=theirs, bytes_allocated=ours["bytes"],
    )


if __name__ == "__main__":
    comparison.pin_to_one_core()
    compare_short = partial(compare_with_peers, "pcca", has_plain_peers=not comparison.IS_QUICK)
    harness.main({"pcca": compare_short, "pcca-tall": compare_tall, "gradient": compare_gradients})
