"""What the suites of NUTS share: equal conditions for every sampler, a line for each peer, and summaries by kind of model."""
import os
from dataclasses import dataclass
from enum import StrEnum
from statistics import median
from typing import Iterable

from threadpoolctl import threadpool_limits

import harness
import samplers

IS_QUICK = bool(os.environ.get("QUICK"))
SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "1" if IS_QUICK else "1,2,3").split(",")]

# Untimed fits for this long let the JIT finish, on the core that it shares. Stan's compilation, also untimed, takes longer.
JIT_SECONDS = 20


class Kind(StrEnum):
    REGRESSION = "gaussian-regression"
    HIERARCHICAL = "hierarchical"
    NON_GAUSSIAN = "non-gaussian"
    TIME_SERIES = "time-series"
    GAUSSIAN_PROCESS = "gaussian-process"


class Size(StrEnum):
    """Tall data has at least 1,000 observations. A wide posterior has at least as many unknowns as observations, and 1,000 or more."""

    SMALL = "small"
    TALL = "tall"
    WIDE = "wide"


@dataclass(frozen=True)
class Result:
    """Our ESS per second over the best peer's, and whether all our runs passed the checks."""

    ratio: float
    is_correct: bool


def pin_to_one_core() -> None:
    """Limits this process, and those that it starts, to one core of those allowed. A JVM's compilers then share that core too."""
    threadpool_limits(1)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    else:
        harness.note("This platform has no CPU affinity, so only the thread counts are limited.")


def compute_rate(scores: list[samplers.Score]) -> float:
    return median(score.rate for score in scores)


def describe_side(side: str, scores: list[samplers.Score], reference: samplers.Score) -> dict:
    """The figures of the run with the median rate, and the divergences and failed checks of all runs."""
    typical = samplers.median(scores)
    figures = {
        "ess_per_second": compute_rate(scores),
        "seconds": typical.run.seconds,
        "ess": typical.ess,
        "gradients": typical.run.gradients,
        "divergences": sum(score.run.divergences for score in scores),
        "failed_checks": sorted({check for score in scores for check in score.find_failed_checks(reference)}),
    }
    return {f"{side}_{name}": value for name, value in figures.items()}


def report_peers(
    case: str, ours: list[samplers.Score], peers: dict[str, list[samplers.Score]], reference: samplers.Score, *, cold: bool = False
) -> Result:
    """Prints a line for each peer. A peer counts whether or not it passes the checks."""
    our_figures = describe_side("ours", ours, reference)
    is_correct = not our_figures["ours_failed_checks"]
    ratios = {peer: compute_rate(ours) / compute_rate(scores) for peer, scores in peers.items()}
    for peer, scores in peers.items():
        harness.report(case, peer, ratios[peer], cold=cold, correct=is_correct, **our_figures, **describe_side("peer", scores, reference))
    return Result(min(ratios.values()), is_correct)


def report_summaries(results: dict[str, Result], groups: dict[str, Iterable[str]]) -> None:
    """Prints the geometric mean and the worst case of each group, over those of its cases that ran. `groups` gives each case's groups."""
    for group in sorted({group for name in groups if name in results for group in groups[name]}):
        members = [name for name in groups if group in groups[name]]
        ratios = {name: results[name].ratio for name in members if name in results}
        worst_case = min(ratios, key=ratios.get)
        harness.report(
            f"geometric-mean-{group}", "stan" if IS_QUICK else "best", harness.geometric_mean(ratios.values()), cold=False,
            correct=all(results[name].is_correct for name in ratios), worst_case=worst_case, worst_ratio=ratios[worst_case],
            case_count=len(ratios), skipped=[name for name in members if name not in ratios],
        )
