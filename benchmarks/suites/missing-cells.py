"""Ridge CCA with missing cells: held-out correlations beside filling with column means, and the level of the permutation test."""
import math
from functools import partial

import numpy as np

import harness

SHAPES = {"narrow": (100, 12), "wide": (40, 1000)}
REAL = {"nci60": ("rna", "protein"), "cll": ("drugs", "mutations"), "scmt": ("rna", "met_enhancers", "met_promoters")}
LEVEL = 0.05


def compare(case: str, *arguments: object) -> None:
    result = harness.java("classical.MissingCells", *arguments)
    ours, means = result["ours"], result["means"]
    harness.report(case, "column-means", ours / means, cold=False, correct=ours >= means, held_out=ours, peer_held_out=means)


def compare_real(name: str) -> None:
    if directory := harness.supplied("MULTIVIEW_DATA", name):
        compare(name, "real", name == "nci60", *(directory / name / f"{view}.csv" for view in REAL[name]))


def check_level(case: str, shape: str) -> None:
    p_values = np.array(harness.java("classical.MissingCells", "level", *SHAPES[shape])["p_values"])
    rate = float(np.mean(p_values <= LEVEL))
    limit = LEVEL + 3 * math.sqrt(LEVEL * (1 - LEVEL) / len(p_values))
    harness.report(case, "nominal", rate / LEVEL, cold=False, correct=rate <= limit, rejected=rate, mean_p_value=float(p_values.mean()))


if __name__ == "__main__":
    planted = {f"{shape}-{percent}": ("planted", *size, percent / 100) for shape, size in SHAPES.items() for percent in (10, 30, 50)}
    harness.main(
        {case: partial(compare, case, *arguments) for case, arguments in planted.items()}
        | {f"level-{shape}": partial(check_level, f"level-{shape}", shape) for shape in SHAPES}
        | {name: partial(compare_real, name) for name in REAL}
    )
