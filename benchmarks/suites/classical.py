"""The deterministic estimators: seconds per fit, against the fastest of cca_zoo, scikit-learn and R.

A case is WORKLOAD/METHOD, on standardised views. Any class that solves the same problem is a peer, whatever its name.
The ratio is against the fastest peer that comes within 1% of our objective; if none does, against the fastest that
gave an answer; if none did, against the BLAS floor. The cold ratio counts from the launch of each process.
The case permutation-test is no single fit, and is left out of the geometric mean.
"""
import math
from dataclasses import dataclass
from functools import partial
from typing import Callable

import numpy as np

import classical_objectives as objectives
import classical_timing as timing
import harness
import workloads

K = 2
RIDGE = 0.1
TALL, WIDE, SMALL = "classic-tall", "classic-wide", "small"
NEAR = 0.01


@dataclass(frozen=True)
class Case:
    options: dict
    objective: objectives.Objective
    peers: dict[str, Callable[[], timing.Timing | None]]
    # By how much a peer may beat our objective: rounding for an eigenproblem, more where optima are local.
    tolerance: float = 1e-8
    views: int = 2


def methods(workload: str) -> dict[str, Case]:
    rows, *_ = workloads.WORKLOADS[workload]

    def zoo(name: str, k: int = K, **options: float) -> dict:
        return {f"cca_zoo-{name}": partial(timing.cca_zoo, workload, name, k, **options)}

    def sklearn(name: str, k: int = K, **options: object) -> dict:
        return {"-".join(["sklearn", name, *options.values()]): partial(timing.scikit_learn, workload, name, k, **options)}

    def r(name: str, k: int = K, penalty: float = 0) -> dict:
        return {f"R-{name}": partial(timing.r, workload, name, k, penalty)}

    cca = zoo("CCA") | zoo("MCCA") | sklearn("CCA") | r("cancor")
    ridge = zoo("RidgeCCA", shrinkage=RIDGE) | zoo("MCCA", shrinkage=RIDGE)
    pls = zoo("PLS") | sklearn("PLSSVD")
    c = RIDGE if workload == WIDE else 0
    ey = zoo("CCAEY", shrinkage=c) | zoo("StochasticCCAEY", shrinkage=c) | (cca if c == 0 else {})
    # Our targets have unit length and cca_zoo's unit variance, so its L1 penalties are the root of the rows times ours.
    root = math.sqrt(rows)
    alpha = 0.1 / root
    lasso = zoo("IPLSCCA", alpha=alpha * root) | zoo("ADMMCCA", alpha=alpha * root)
    net = zoo("IPLSCCA", alpha=alpha * (root + 1) / 2, l1_ratio=root / (root + 1))
    penalised = partial(objectives.penalised_eckart_young, 0.05, 0.05)
    span, tau = (3, 0.6) if workload == SMALL else (30, 0.3)
    components = K if workload == SMALL else 5
    one = {"latentDimensions": 1}
    cases = {
        "ppca": Case({"latentDimensions": components}, objectives.variance, sklearn("PCA", components) | sklearn("PCA", components, svd_solver="arpack"), views=1),
        "cca": Case({}, objectives.ridge(0), cca),
        "rcca": Case({"c": RIDGE}, objectives.ridge(RIDGE), ridge),
        "pls": Case({}, objectives.ridge(1), pls),
        "mcca": Case({"c": RIDGE}, objectives.ridge(RIDGE), ridge),
        "gcca": Case({"c": RIDGE}, objectives.carroll(RIDGE), zoo("GCCA", shrinkage=RIDGE)),
        "tcca": Case({"c": RIDGE}, objectives.ridge(RIDGE), ridge | zoo("TCCA", shrinkage=RIDGE)),
        "ccaey": Case({"c": c}, objectives.eckart_young(c), ey),
        "plsey": Case({}, objectives.eckart_young(1), zoo("PLSEY") | pls),
        "stochastic-ccaey": Case({"c": c}, objectives.eckart_young(c), ey, NEAR),
        "elastic-net": Case({"alpha": 0.1}, penalised(by_rows=False), zoo("ElasticNetCCA", alpha=0.1), NEAR),
        "multitask-elastic-net": Case({"alpha": 0.1}, penalised(by_rows=True), zoo("MultiTaskElasticNetCCA", alpha=0.1), NEAR),
        "omp": Case({"nNonzeroCoefs": span}, objectives.eckart_young(0), zoo("OrthogonalMatchingPursuitCCA", n_nonzero_coefs=span), NEAR),
        "pmd": Case({"tau": tau}, objectives.covariance, r("PMA", penalty=tau) | zoo("PMDCCA", l1_bound=tau), NEAR),
        # For two views, ADMM's problem is that of IPLS.
        "admm": Case({"tau": alpha * rows}, objectives.regression(alpha, 0), lasso, NEAR),
        "ipls": Case({"alpha": alpha}, objectives.regression(alpha, 0), lasso, NEAR),
        "span": Case({"span": span}, objectives.covariance, zoo("SpanCCA", span=span), NEAR),
        "waijenborg": Case({"alpha": alpha}, objectives.regression(alpha / 2, alpha / 2), net, NEAR),
        "parkhomenko": Case({"tau": 3}, objectives.covariance, zoo("ParkhomenkoCCA", alpha=3 / root), NEAR),
        "sar": Case({"maxFeatures": rows}, objectives.correlation, zoo("SAR"), NEAR),
        "huber": Case({}, objectives.correlation, zoo("HuberCCA"), NEAR),
        "ransac": Case({}, objectives.correlation, zoo("RANSACCCA"), NEAR),
        "trimmed": Case(one, objectives.correlation, zoo("TrimmedCCA", k=1), NEAR),
        "projection-pursuit": Case(one, objectives.spearman, zoo("ProjectionPursuitCCA", k=1) | (r("ccaPP", k=1) if workload != TALL else {}), NEAR),
    }
    # With no penalty, wide views correlate perfectly by construction, and we refuse them.
    refused = {"cca", "huber", "projection-pursuit"} if workload == WIDE else set()
    return {method: case for method, case in cases.items() if method not in refused}


def run(workload: str, method: str) -> dict:
    name, case, data = f"{workload}/{method}", methods(workload)[method], timing.views(workload)

    def reached(fit: timing.Timing) -> float:
        return float(case.objective(data, fit.weights)) if all(np.isfinite(w).all() and w.any() for w in fit.weights) else math.nan

    ours = timing.parallax(workload, method, {"latentDimensions": K} | case.options, case.views)
    floor, objective = timing.floor(workload, case.views), reached(ours)
    peers = {peer: fit for peer, start in case.peers.items() if (fit := start())}
    theirs = {peer: reached(fit) for peer, fit in peers.items() if fit.weights}
    answered = [peer for peer in peers if not math.isnan(theirs.get(peer, 0))]
    level = [peer for peer in answered if theirs.get(peer, objective) >= (1 - NEAR) * objective]
    figures = {"ours_seconds": ours.warm, "floor_seconds": floor, "ours_objective": objective, "converged": ours.converged}
    # With no answer to compare: every workload has a shared factor that any method must find.
    rivals = [theirs[peer] for peer in answered if peer in theirs]
    correct = objective >= (1 - case.tolerance) * max(rivals) if rivals else abs(objectives.correlation(data, ours.weights)) > 0.8
    if not answered:
        harness.report(name, "floor", floor / ours.warm, cold=False, correct=correct, ours_first_fit_seconds=ours.first, **figures)
        return {}

    peer = min(level or answered, key=lambda one: peers[one].warm)
    fit = peers[peer]
    harness.report(
        name, peer, fit.warm / ours.warm, cold=False, correct=correct, peer_seconds=fit.warm, peer_objective=theirs.get(peer),
        peer_correct=peer in level, peer_stopped=fit.weights is None, **figures,
        all_ratios={one: float(f"{peers[one].warm / ours.warm:.3g}") for one in answered},
    )
    quickest = min(level or answered, key=lambda one: peers[one].from_launch)
    cold = peers[quickest].from_launch / ours.from_launch
    harness.report(
        name, quickest, cold, cold=True, correct=correct, ours_seconds=ours.from_launch, peer_seconds=peers[quickest].from_launch,
        ours_first_fit_seconds=ours.first, peer_first_fit_seconds=peers[quickest].first,
    )
    return {"warm": fit.warm / ours.warm, "cold": cold, "correct": correct}


def run_permutation_test() -> dict:
    """Views that share nothing give a p-value away from its floor, which NumPy's must match within Monte Carlo error."""
    workload, ridge, count = "unrelated-wide", 0.5, 999
    ours = timing.parallax(workload, "rcca", {"latentDimensions": 1, "c": ridge, "permutations": count}, 2)
    by_hand = timing.numpy_permutation_test(workload, ridge, count)
    actual, expected = ours.p_values[0], by_hand.p_values[0]
    correct = abs(actual - expected) <= 4 * math.sqrt(2 * expected * (1 - expected) / count)
    for name, peer in {"numpy": by_hand, "cca_zoo-RidgeCCA": timing.cca_zoo_permutation_test(workload, ridge, count)}.items():
        if peer:
            harness.report(
                "permutation-test", name, peer.warm / ours.warm, cold=False, correct=correct, ours_seconds=ours.warm,
                peer_seconds=peer.warm, peer_stopped=peer.weights is None, ours_p_value=actual, numpy_p_value=expected,
            )
    return {}


def summarise(results: dict) -> None:
    compared = [result for result in results.values() if result]
    for kind in ("warm", "cold") if len(compared) > 1 else ():
        ratios = [result[kind] for result in compared]
        correct = all(result["correct"] for result in compared)
        harness.report("geometric-mean", "best", harness.geometric_mean(ratios), cold=kind == "cold", correct=correct, cases=len(ratios), smallest=min(ratios))


if __name__ == "__main__":
    pairs = [(workload, method) for workload in (TALL, WIDE, SMALL) for method in methods(workload)] + [("pcca", "projection-pursuit")]
    harness.main({f"{workload}/{method}": partial(run, workload, method) for workload, method in pairs} | {"permutation-test": run_permutation_test}, summarise)
