"""GFA with sample groups and with smooth factors: recovery of planted factors, and error and time beside mofapy2's multi-group model and MEFISTO."""
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

import harness
import variational_fits as fits
from variational import hidden
from variational_fits import Fit, Views

FACTOR_COUNT = 4
MIN_CORRELATION = 0.9
SMOOTHNESS = (0.95, 0.8, 0.6, 0.0)
LENGTH_SCALES = (0.2, 0.1, 0.05, 0.1)
ANNOTATIONS = {"groups": (4, 0), "time": (1, 1), "space": (1, 2), "groups+time": (3, 1)}
OTHER_OPTIONS = {
    "plain": {},
    "spike-and-slab": {"loadingPrior": "spike-and-slab"},
    "horseshoe": {"loadingPrior": "horseshoe"},
    "student-t": {"likelihood": "view0=student-t"},
    "poisson": {"likelihood": "view0=poisson"},
    "negative-binomial": {"likelihood": "view0=negative-binomial"},
}


@dataclass(frozen=True)
class Study:
    """Its rows are sorted by group. `coordinates` has a column for each, and may have none."""
    views: Views
    groups: np.ndarray
    coordinates: np.ndarray
    scores: np.ndarray


def draw_scores(groups: np.ndarray, coordinates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """MEFISTO's model, in which the second factor's curve differs by group. Without coordinates, MOFA+'s, in which two factors lack some groups."""
    scores = rng.standard_normal((len(groups), FACTOR_COUNT))
    if coordinates.size == 0:
        return scores * np.column_stack([groups >= 0, groups >= 0, groups % 2 == 0, groups == 1])
    distances = ((coordinates[:, None] - coordinates) ** 2).sum(axis=2)
    for factor, (smoothness, length_scale) in enumerate(zip(SMOOTHNESS, LENGTH_SCALES)):
        kernel = np.exp(-distances / (2 * (length_scale * coordinates.shape[1]) ** 2)) * (groups[:, None] == groups if factor == 1 else 1)
        scores[:, factor] = np.linalg.cholesky(smoothness * kernel + (1 - smoothness) * np.eye(len(groups))) @ scores[:, factor]
    return scores


def simulate(annotation: str, row_count: int, widths: tuple[int, ...], option: str = "plain") -> Study:
    """Each group has its own means, and noise sds of 0.7 to 1.4. Groups share their irregular times."""
    rng = np.random.default_rng(0)
    group_count, coordinate_count = ANNOTATIONS[annotation]
    groups = np.repeat(np.arange(group_count), row_count // group_count)
    coordinates = np.tile(rng.random((row_count // group_count, coordinate_count)), (group_count, 1))
    scores = draw_scores(groups, coordinates, rng)
    views = []
    for width in widths:
        loadings = rng.standard_normal((width, FACTOR_COUNT))
        loadings *= rng.random(loadings.shape) < 0.3 if "loadingPrior" in OTHER_OPTIONS[option] else 0.5
        signal = scores @ loadings.T + rng.standard_normal((group_count, width))[groups]
        if not views and option in ("poisson", "negative-binomial"):
            views.append(rng.poisson(np.exp(1 + signal) * (1 if option == "poisson" else rng.gamma(3, 1 / 3, signal.shape))).astype(float))
        else:
            noise = rng.standard_t(3, signal.shape) if not views and option == "student-t" else rng.standard_normal(signal.shape)
            views.append(signal + noise * rng.uniform(0.7, 1.4, (group_count, width))[groups])
    return Study(views, groups, coordinates, scores)


def read_stemcells() -> Study | None:
    root = harness.supplied("MULTIVIEW_DATA", "stemcells")
    if root is None:
        return None
    groups = pd.read_csv(root / "stemcells" / "labels.csv", index_col=0)["study"].sort_values(kind="stable") - 1
    genes = pd.read_csv(root / "stemcells" / "gene.csv", index_col=0).loc[groups.index].to_numpy(float)
    return Study([genes], groups.to_numpy(), np.empty((len(genes), 0)), np.empty((len(genes), 0)))


def compute_group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The means of each row's group, over the cells that are present."""
    return pd.DataFrame(values).groupby(groups).transform("mean").to_numpy()


def create_job(study: Study, k: int | None, repeats: int = 1, **options: object) -> dict:
    annotations = {"groups": study.groups.tolist(), "coordinates": study.coordinates.T.tolist()}
    return fits.job("gfa", study.views, k, repeats=repeats, impute=True, **options) | annotations


def check_recovery(annotation: str) -> None:
    """Alone and with each other option, on 120 rows of 60 and 40 features. Each planted factor must lie in the span of those found."""
    studies = {option: simulate(annotation, 120, (60, 40), option) for option in OTHER_OPTIONS}
    results = fits.ours([create_job(study, None, **OTHER_OPTIONS[option]) for option, study in studies.items()])
    for (option, study), fit in zip(studies.items(), results):
        truth, found = (scores - compute_group_means(scores, study.groups) for scores in (study.scores, np.array(fit.scores)))
        projected = found @ np.linalg.lstsq(found, truth)[0]
        correlation = float((np.linalg.norm(projected, axis=0) / np.linalg.norm(truth, axis=0)).min())
        harness.report(
            f"recovery-{annotation}+{option}", "truth", correlation, cold=False,
            correct=correlation >= MIN_CORRELATION and fit.converged and fit.factors == FACTOR_COUNT, factors=fit.factors, seconds=fit.warm,
        )


def run_mofapy2(study: Study, k: int) -> Fit | None:
    """Its fast mode without spike and slab, with ARD on the factors by group, or with MEFISTO's defaults."""
    module = harness.imported("MOFAPY2", "mofapy2.run.entry_point")
    if module is None:
        return None
    members = [study.groups == group for group in np.unique(study.groups)]
    is_smooth = study.coordinates.size > 0

    def run():
        entry = module.entry_point()
        entry.set_data_matrix([[view[rows] for rows in members] for view in study.views], likelihoods=["gaussian"] * len(study.views))
        entry.set_model_options(factors=k, spikeslab_weights=False, ard_weights=True, ard_factors=not is_smooth)
        entry.set_train_options(convergence_mode="fast", freqELBO=1, dropR2=0.001, seed=1, quiet=True)
        if is_smooth:
            entry.set_covariates([study.coordinates[rows] for rows in members])
            entry.set_smooth_options()
        entry.build()
        entry.run()
        return entry.model.nodes

    seconds, nodes = fits.time_runs(run, 1)
    z = nodes["Z"].getExpectation()
    means = [z @ w.T + compute_group_means(view, study.groups) for view, w in zip(study.views, nodes["W"].getExpectation())]
    return Fit(seconds, z.shape[1], means=means)


def compare_with_mofapy2(case: str, study: Study | None, k: int) -> None:
    """A tenth of the cells are hidden, and with coordinates every tenth sample too. The error is relative to that of the groups' means."""
    if study is None:
        return
    given = replace(study, views=hidden(study.views, 0.1))
    if study.coordinates.size > 0:
        for view in given.views:
            view[5::10] = np.nan
    theirs = run_mofapy2(given, k)
    if theirs is None:
        return
    [ours] = fits.ours([create_job(given, k, repeats=6)])

    def compute_error(fit: Fit) -> float:
        return float(np.mean([
            ((view - mean)[np.isnan(known)] ** 2).sum() / ((view - compute_group_means(known, study.groups))[np.isnan(known)] ** 2).sum()
            for view, known, mean in zip(study.views, given.views, fit.means)
        ]))

    for cold, seconds in (False, ours.warm), (True, ours.seconds[0]):
        harness.report(
            case, "mofapy2", theirs.warm / seconds, cold=cold, correct=ours.converged and compute_error(ours) <= compute_error(theirs),
            ours_seconds=seconds, peer_seconds=theirs.warm, ours_error=compute_error(ours), peer_error=compute_error(theirs),
            ours_factors=ours.factors, peer_factors=theirs.factors,
        )


COMPARISONS = {
    "groups": lambda: compare_with_mofapy2("groups", simulate("groups", 400, (500, 300)), 15),
    "stemcells": lambda: compare_with_mofapy2("stemcells", read_stemcells(), 15),
    "time": lambda: compare_with_mofapy2("time", simulate("time", 200, (200, 100)), 8),
    "space": lambda: compare_with_mofapy2("space", simulate("space", 250, (200, 100)), 8),
    "groups+time": lambda: compare_with_mofapy2("groups+time", simulate("groups+time", 150, (200, 100)), 8),
}

if __name__ == "__main__":
    harness.main({f"recovery-{annotation}": partial(check_recovery, annotation) for annotation in ANNOTATIONS} | COMPARISONS)
