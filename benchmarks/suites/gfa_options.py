"""The options of GFA: whether each recovers planted factors, alone and in pairs, and its error and time beside mofapy2 with the same option."""
import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import xlogy

import harness
import variational_fits as fits
from variational import hidden
from variational_fits import Fit, Views

# Two options of one kind do not combine.
KINDS = {
    "one-view": "views",
    "spike-and-slab": "loadings",
    "horseshoe": "loadings",
    "non-negative": "scores",
    "poisson": "likelihood",
    "negative-binomial": "likelihood",
    "student-t": "likelihood",
}
COUNTS = {"poisson", "negative-binomial"}
FACTOR_COUNT = 4
RECOVERY_SEEDS = range(3)
MIN_CORRELATION = 0.9
REAL = {"breast-tcga": ("breast-tcga/train", ["mrna", "mirna", "protein"]), "stemcells": ("stemcells", ["gene"]), "koren": ("koren", ["counts"])}


@dataclass(frozen=True)
class Planted:
    views: Views
    scores: np.ndarray


def find_option(options: set[str], kind: str) -> str | None:
    return next((option for option in options if KINDS[option] == kind), None)


def simulate(options: set[str], row_count: int, widths: tuple[int, ...], seed: int) -> Planted:
    """Draws from the model with these options. Sparse loadings are 70% zeros, and the log size factors of counts have sd 0.5."""
    rng = np.random.default_rng(seed)
    scores = rng.standard_normal((row_count, FACTOR_COUNT))
    if "non-negative" in options:
        scores = np.abs(scores) / np.sqrt(1 - 2 / np.pi)
    views = []
    for width in widths[:1] if "one-view" in options else widths:
        loadings = rng.standard_normal((width, FACTOR_COUNT))
        if find_option(options, "loadings"):
            loadings *= rng.random(loadings.shape) < 0.3
        signal = (scores - scores.mean(axis=0)) @ loadings.T
        if options & COUNTS:
            rate = np.exp(signal / 2 + rng.normal(1, 1, width) + rng.normal(0, 0.5, (row_count, 1)))
            views.append(rng.poisson(rate * rng.gamma(3, 1 / 3, rate.shape) if "negative-binomial" in options else rate).astype(float))
        else:
            views.append(signal + (rng.standard_t(3, signal.shape) if "student-t" in options else rng.standard_normal(signal.shape)))
    return Planted(views, scores)


def create_job(options: set[str], views: Views, k: int | None, repeats: int = 1) -> dict:
    likelihood = find_option(options, "likelihood")
    return fits.job(
        "gfa", views, k, repeats=repeats, impute=True,
        loadingPrior=find_option(options, "loadings"), nonNegative="true" if "non-negative" in options else None,
        likelihood=likelihood and ",".join(f"view{index}={likelihood}" for index in range(len(views))),
    )


def compute_worst_correlation(options: set[str], planted: Planted, fit: Fit) -> float:
    """Of a planted factor with its best match. Normal scores with normal loadings are identified only as a subspace."""
    found = np.array(fit.scores) - np.mean(fit.scores, axis=0)
    truth = planted.scores - planted.scores.mean(axis=0)
    if "non-negative" not in options and not find_option(options, "loadings"):
        found = found @ np.linalg.lstsq(found, truth)[0]
    correlations = np.corrcoef(truth.T, found.T)[:FACTOR_COUNT, FACTOR_COUNT:]
    return float((correlations if "non-negative" in options else np.abs(correlations)).max(axis=1).min())


def check_recovery() -> None:
    """Each option and each pair, on 200 rows of 100 and 60 features with a tenth of the cells hidden."""
    pairs = [set(pair) for pair in itertools.combinations(KINDS, 2) if KINDS[pair[0]] != KINDS[pair[1]]]
    cases = [{option} for option in KINDS] + pairs
    trials = [(options, simulate(options, 200, (100, 60), seed)) for options in cases for seed in RECOVERY_SEEDS]
    found = fits.ours([create_job(options, hidden(planted.views, 0.1), None) for options, planted in trials])
    for options in cases:
        own = [(planted, fit) for (each, planted), fit in zip(trials, found) if each == options]
        correlation = min(compute_worst_correlation(options, planted, fit) for planted, fit in own)
        harness.report(
            "recovery-" + "+".join(sorted(options)), "truth", correlation, cold=False,
            correct=correlation >= MIN_CORRELATION and all(fit.converged and fit.factors == FACTOR_COUNT for _, fit in own),
            factors=[fit.factors for _, fit in own], seconds=max(fit.warm for _, fit in own),
        )


def compute_held_out_error(views: Views, given: Views, means: Views, are_counts: bool) -> float:
    """The squared error or the Poisson deviance of the hidden cells, relative to that of the column means, and averaged over the views."""
    def compute_loss(view: np.ndarray, guess: np.ndarray) -> np.ndarray:
        return xlogy(view, view / np.maximum(guess, 1e-4)) - view + guess if are_counts else (view - guess) ** 2

    return float(np.mean([
        compute_loss(view, mean)[np.isnan(known)].sum() / compute_loss(view, np.nanmean(known, axis=0))[np.isnan(known)].sum()
        for view, known, mean in zip(views, given, means)
    ]))


def read_views(name: str) -> Views | None:
    directory, files = REAL[name]
    root = harness.supplied("MULTIVIEW_DATA", name)
    return root and [pd.read_csv(root / directory / f"{file}.csv", index_col=0).to_numpy(float) for file in files]


def compare_with_mofapy2(option: str, data: str) -> None:
    """Both sides start from 15 factors, with a tenth of the cells hidden."""
    options = {option, "one-view"} if option in COUNTS else {option}
    views = simulate(options, 500, (1000, 500, 200), 0).views if data == "planted" else read_views(data)
    if views is None:
        return
    given = hidden(views, 0.1)
    peer_options = {"k": 15, "spike_and_slab": option == "spike-and-slab", "likelihoods": ["poisson"] if option in COUNTS else None}
    theirs = fits.mofapy2(given, repeats=1, **peer_options)
    if theirs is None:
        return
    [ours] = fits.ours([create_job(options, given, 15, repeats=4)])
    our_error, peer_error = (compute_held_out_error(views, given, fit.means, option in COUNTS) for fit in (ours, theirs))
    for cold, seconds in (False, ours.warm), (True, ours.seconds[0]):
        harness.report(
            f"{option}-{data}", "mofapy2", theirs.warm / seconds, cold=cold, correct=ours.converged and our_error <= peer_error,
            ours_seconds=seconds, peer_seconds=theirs.warm, ours_error=our_error, peer_error=peer_error, ours_factors=ours.factors, peer_factors=theirs.factors,
        )


if __name__ == "__main__":
    comparisons = [
        ("one-view", "planted"), ("one-view", "stemcells"), ("spike-and-slab", "planted"), ("spike-and-slab", "breast-tcga"),
        ("poisson", "planted"), ("poisson", "koren"), ("negative-binomial", "koren"),
    ]
    harness.main({"recovery": check_recovery} | {f"{option}-{data}": partial(compare_with_mofapy2, option, data) for option, data in comparisons})
