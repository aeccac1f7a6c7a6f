"""What each heuristic of an engine earns: the work and the wrong answers without it, beside those with all of them."""
import json
import zipfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import harness

STARTS = ["DATA_SCALE_START", "HIERARCHY_START", "HESSIAN_REFINEMENT"]
MODES = ["MULTI_START", "WIDE_STARTS"]
NUTS = [
    "CORRELATED_METRIC", "DIRECTION_VALIDATION", "TWO_STAGE_INTEGRATOR", "RAISE_TARGET_ACCEPTANCE", "STEP_SIZE_JITTER",
    "STEP_REFINEMENT", "PARAMETERIZATION_CHECK", "METRIC_WIDENING", "STATIC_TRAJECTORIES", "POWER_TRANSFORM",
    "EARLY_DEPTH_LIMIT", "SYMMETRIC_ACCEPTANCE", "STEP_SIZE_DAMPING", "LOW_RANK_START",
]

# The engine, the group of workloads, the seed count and the heuristics.
CASES = [
    ("nuts", "ordinary", 2, NUTS),
    ("nuts", "extreme-units", 1, [*STARTS, "TYPICAL_SET_RESTART"]),
    ("nuts", "multimodal", 5, [*MODES, "WARP_U"]),
    ("svi", "ordinary", 2, ["HESSIAN_REFINEMENT", "HESSIAN_CONTROL_VARIATE"]),
    ("svi", "extreme-units", 1, STARTS),
    ("svi", "subsampled", 5, ["SVRG"]),
    ("svi-full-rank", "posteriordb", 1, ["HESSIAN_GUIDE_START"]),
]


@cache
def extract_posteriordb() -> Path:
    """A directory with the data of each posterior of posteriordb, empty if there is no checkout."""
    directory = harness.SCRATCH / "posteriordb"
    directory.mkdir()
    if checkout := harness.supplied("POSTERIORDB", "the posteriors of posteriordb"):
        database = checkout / "posterior_database"
        for reference in (database / "reference_posteriors" / "draws" / "draws").glob("*.json.zip"):
            name = reference.name.removesuffix(".json.zip")
            with zipfile.ZipFile(database / "data" / "data" / f"{name.split('-')[0]}.json.zip") as archive:
                (directory / f"{name}.json").write_bytes(archive.read(archive.namelist()[0]))
    return directory


def compute_work(trials: list[dict]) -> dict[str, float]:
    """The geometric mean over the seeds, for each workload that the engine did not refuse."""
    by_workload = defaultdict(list)
    for trial in trials:
        by_workload[trial["workload"]].append(trial["work"])
    return {name: harness.geometric_mean(values) for name, values in by_workload.items() if min(values) > 0}


def ablate(engine: str, group: str, seed_count: int, heuristics: list[str]) -> None:
    trials = harness.java("ablation.GradientAblation", engine, group, seed_count, extract_posteriordb(), *heuristics)["trials"]
    if not trials:
        return
    baseline = [trial for trial in trials if not trial["disabled"]]
    baseline_work = compute_work(baseline)
    for heuristic in heuristics:
        without = [trial for trial in trials if trial["disabled"] == heuristic]
        ratios = {name: work / baseline_work[name] for name, work in compute_work(without).items() if name in baseline_work}
        largest = max(ratios, key=ratios.get)
        harness.report(
            f"{engine}-{group}", f"without {heuristic}", harness.geometric_mean(ratios.values()), cold=False,
            correct=not any(trial["wrong"] and not trial["warned"] for trial in baseline),
            largest_ratio=ratios[largest], largest_on=largest, fits=len(without),
            **{key: [sum(trial[key] for trial in side) for side in (baseline, without)] for key in ("wrong", "divergences")},
        )


def ablate_mean_field() -> None:
    for result in harness.java("ablation.MeanFieldAblation", options=["-XX:ActiveProcessorCount=1"])["heuristics"]:
        print(json.dumps({"suite": harness.SUITE, "case": "mean-field"} | result), flush=True)


def ablate_funnels() -> None:
    for trial in harness.java("ablation.FunnelAblation")["trials"]:
        print(json.dumps({"suite": harness.SUITE, "case": "funnels"} | trial), flush=True)


if __name__ == "__main__":
    harness.main({f"{case[0]}-{case[1]}": partial(ablate, *case) for case in CASES} | {"funnels": ablate_funnels, "mean-field": ablate_mean_field})
