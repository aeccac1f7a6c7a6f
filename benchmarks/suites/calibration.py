"""Whether the Bayesian models find what was planted and nothing else, at their defaults, over random designs."""
from functools import partial

import numpy as np

import harness

DESIGN_COUNT = 300
PCCA_DESIGN_COUNT = 200
SCENARIO_DESIGN_COUNT = 60
# The constants of Scenario.java. Several that are joined by "+" apply together.
SCENARIOS = [
    "one-view", "spike-and-slab", "horseshoe", "non-negative", "poisson", "negative-binomial", "student-t", "outcome",
    "sample-groups", "smooth", "sample-groups+smooth", "one-view+negative-binomial+spike-and-slab",
]


def check_structure(method: str, truth: str) -> None:
    report_trials(f"{method}-{truth}", harness.java("calibration.Calibration", method, truth, DESIGN_COUNT)["trials"])


def check_scenario(names: str) -> None:
    """GFA with some options on noise."""
    report_trials(f"gfa-noise-{names}", harness.java("calibration.Calibration", "scenarios", names, SCENARIO_DESIGN_COUNT)["trials"])


def report_trials(case: str, trials: list[dict]) -> None:
    """The fraction of designs that are right, overall and in the worst stratum."""
    strata = {stratum for trial in trials for stratum in trial["strata"]}
    outcomes = {stratum: [trial["correct"] for trial in trials if stratum in trial["strata"]] for stratum in strata}
    rates = {stratum: float(np.mean(correct)) for stratum, correct in outcomes.items()}
    worst = min(sorted(rates), key=rates.get)
    harness.report(
        case, "truth", rates["all"], cold=False, correct=rates["all"] >= 0.95 and rates[worst] >= 0.9,
        designs=len(trials), worst_stratum=worst, worst_rate=rates[worst], smallest_stratum=min(map(len, outcomes.values())),
        wrong_seeds=[trial["seed"] for trial in trials if not trial["correct"]], not_converged=sum(not trial["converged"] for trial in trials),
        rows=[f(trial["rows"] for trial in trials) for f in (min, max)], views=[f(len(trial["widths"]) for trial in trials) for f in (min, max)],
        features=[f(f(trial["widths"]) for trial in trials) for f in (min, max)],
    )


def check_pcca() -> None:
    trials = harness.java("calibration.Calibration", "pcca", PCCA_DESIGN_COUNT)["trials"]
    ratios = np.array([trial["explainedRatio"] for trial in trials])
    within = float(np.mean(abs(ratios - 1) <= 0.15))
    harness.report(
        "pcca-variance-explained", "truth", float(ratios.mean()), cold=False, correct=within >= 0.95,
        designs=len(trials), within_15_percent=within, lowest=float(ratios.min()), highest=float(ratios.max()),
    )
    covered = float(np.mean([trial["covers"] for trial in trials]))
    harness.report("pcca-coverage", "nominal", covered / 0.9, cold=False, correct=0.85 <= covered <= 0.95, designs=len(trials), covered=covered)


if __name__ == "__main__":
    harness.main(
        {f"{method}-{truth}": partial(check_structure, method, truth) for method in ("gfa", "vbcca") for truth in ("noise", "independent", "planted")}
        | {f"gfa-noise-{names}": partial(check_scenario, names) for names in SCENARIOS}
        | {"pcca": check_pcca}
    )
