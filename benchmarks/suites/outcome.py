"""Classification of test samples: our `gfa` and `pmd` with an outcome, against mofapy2 followed by a classifier, and mixOmics."""
import json
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import harness
import variational_fits

MOFA_FACTOR_COUNT = 15
REPEATS = {"gfa": 6, "pmd": 20}


@dataclass
class Samples:
    views: dict[str, pd.DataFrame]
    classes: pd.Series

    def select(self, mask: np.ndarray) -> "Samples":
        return Samples({name: view[mask] for name, view in self.views.items()}, self.classes[mask])

    def write(self, directory: Path) -> dict:
        directory.mkdir(parents=True)
        for name, table in (self.views | {"classes": self.classes.rename("outcome")}).items():
            table.rename_axis("id").to_csv(directory / f"{name}.csv")
        return {"views": [str(directory / f"{name}.csv") for name in self.views], "classes": str(directory / "classes.csv")}


Split = tuple[Samples, Samples]


def draw_planted() -> Split:
    """Three classes that differ in 15 of 500 features in each of two views, under five factors that are unrelated to them."""
    random = np.random.default_rng(0)
    row_count = 1150
    ids = [f"s{row}" for row in range(row_count)]
    classes = np.arange(row_count) % 3
    factors = random.normal(size=(row_count, 5))
    views = {}
    for name in "ab":
        values = factors @ random.normal(size=(5, 500)) * 0.6 + random.normal(size=(row_count, 500))
        values[:, :15] += 0.6 * random.normal(size=(3, 15))[classes]
        views[name] = pd.DataFrame(values, ids).add_prefix("f")
    samples = Samples(views, pd.Series([f"c{index}" for index in classes], ids))
    return samples.select(np.arange(row_count) < 150), samples.select(np.arange(row_count) >= 150)


def read_samples(directory: Path, column: str, *names: str) -> Samples:
    classes = pd.read_csv(directory / "labels.csv", index_col=0)[column]
    return Samples({name: pd.read_csv(directory / f"{name}.csv", index_col=0).loc[classes.index] for name in names}, "c" + classes.astype(str))


def read_breast(root: Path) -> Split:
    return (read_samples(root / "breast-tcga/train", "subtype", "mrna", "mirna", "protein"),
            read_samples(root / "breast-tcga/test", "subtype", "mrna", "mirna"))


def read_mfeat(root: Path) -> Split:
    """Every fifth digit trains."""
    samples = read_samples(root / "mfeat", "digit", "fou", "kar", "zer")
    is_training = np.arange(len(samples.classes)) % 5 == 0
    return samples.select(is_training), samples.select(~is_training)


def run_mofapy2(training: Samples, test: Samples) -> dict | None:
    """MOFA cannot score new samples, so both sets are projected on its loadings, from the views that the test set has."""
    fit = variational_fits.mofapy2([view.to_numpy() for view in training.views.values()], MOFA_FACTOR_COUNT, repeats=1)
    if fit is None:
        return None
    start = time.perf_counter()
    parts = [(loadings, (training.views[name].to_numpy() - means).var(axis=0))
             for name, loadings, means in zip(training.views, fit.loadings, fit.means) if name in test.views]
    loadings = np.vstack([part[0] for part in parts])
    weighted = loadings / np.concatenate([part[1] for part in parts])[:, None]
    projection = weighted @ np.linalg.inv(loadings.T @ weighted + np.eye(fit.factors))
    training_scores, test_scores = (np.hstack([samples.views[name] for name in test.views]) @ projection for samples in (training, test))
    classifier = LinearDiscriminantAnalysis().fit(training_scores, training.classes)
    return {"seconds": fit.seconds[0] + time.perf_counter() - start, "error_rate": 1 - classifier.score(test_scores, test.classes)}


def compare(case: str, method: str, split: Split) -> None:
    training, test = split
    directory = harness.SCRATCH / f"{case}-{method}"
    job = {"method": method, "training": training.write(directory / "training"), "test": test.write(directory / "test"), "repeats": REPEATS[method]}
    peer = run_mofapy2(training, test) if method == "gfa" else harness.rscript("outcome_mixomics.R", json.dumps(job), environment="r-mixomics")
    if peer is None:
        return
    ours = harness.java("outcome.TimeOutcome", json.dumps([job]))["fits"][0]
    seconds = float(np.median(ours["seconds"][len(ours["seconds"]) // 2:]))
    # Two error rates on the same samples are equal within one standard error of either.
    tolerance = np.sqrt(peer["error_rate"] * (1 - peer["error_rate"]) / len(test.classes))
    harness.report(
        f"{case}-{method}", "mofapy2" if method == "gfa" else "mixOmics", peer["seconds"] / seconds, cold=False,
        correct=ours["error_rate"] <= peer["error_rate"] + tolerance, seconds=seconds, cold_seconds=ours["seconds"][0], peer_seconds=peer["seconds"],
        error_rate=ours["error_rate"], peer_error_rate=float(peer["error_rate"]), log_loss=ours["log_loss"], test_samples=len(test.classes),
    )


def compare_planted(method: str) -> None:
    compare("planted", method, draw_planted())


def compare_real(case: str, read: Callable[[Path], Split], method: str) -> None:
    if root := harness.supplied("MULTIVIEW_DATA", "the real data sets"):
        compare(case, method, read(root))


if __name__ == "__main__":
    harness.main(
        {f"planted-{method}": partial(compare_planted, method) for method in REPEATS}
        | {f"breast-{method}": partial(compare_real, "breast", read_breast, method) for method in REPEATS}
        | {"mfeat-pmd": partial(compare_real, "mfeat", read_mfeat, "pmd")}
    )
