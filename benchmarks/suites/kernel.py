"""Kernel CCA: seconds per fit beside cca_zoo's KCCA, or for many rows its MCCA on scikit-learn's Nystroem features."""
from functools import partial

import numpy as np

import classical_timing as timing
import harness

K, RIDGE, LANDMARKS = 2, 0.1, 1000


def run_case(workload: str, kernel: str) -> None:
    """Exact fits must give the same correlations. Nystroem fits draw their own landmarks, so they need only be as good."""
    nonparametric, linear = (harness.imported("CCA_ZOO", f"cca_zoo.{family}") for family in ("nonparametric", "linear"))
    if nonparametric is None:
        return
    from sklearn.kernel_approximation import Nystroem

    data = timing.views(workload)
    is_exact = len(data[0]) <= LANDMARKS

    def fit_peer() -> tuple:
        if is_exact:
            return nonparametric.KCCA(K, kernel=kernel, shrinkage=RIDGE).fit(data), None
        maps = [Nystroem(kernel, n_components=LANDMARKS, random_state=0) for _ in data]
        features = [feature_map.fit_transform(x) for feature_map, x in zip(maps, data)]
        return linear.MCCA(K, shrinkage=RIDGE).fit(features), features

    options = {"latentDimensions": K, "kernel": kernel, "c": RIDGE, "landmarks": LANDMARKS}
    ours = timing.parallax(workload, "kcca", options, len(data))
    warm, first, (model, features) = timing.time_repeatedly(fit_peer)
    scores = model.transform(features or data)
    pairs = np.triu_indices(len(data), 1)
    expected = np.array([np.corrcoef([z[:, d] for z in scores])[pairs].mean() for d in range(K)])
    difference = np.array(ours.correlations) - expected
    correct = np.abs(difference).max() < 1e-6 if is_exact else difference.min() > -1e-3
    name, peer = f"{workload}/{kernel}", "cca_zoo-KCCA" if is_exact else "Nystroem-cca_zoo-MCCA"
    harness.report(name, peer, warm / ours.warm, cold=False, correct=correct, ours_seconds=ours.warm, peer_seconds=warm,
                   largest_difference=float(np.abs(difference).max()))
    from_launch = timing.time_start_up() + first
    harness.report(name, peer, from_launch / ours.from_launch, cold=True, correct=correct, ours_seconds=ours.from_launch, peer_seconds=from_launch)


if __name__ == "__main__":
    cases = [("small", "rbf"), ("pcca", "rbf"), ("pcca", "poly"), ("vbcca", "rbf"), ("classic-tall", "rbf")]
    harness.main({f"{workload}/{kernel}": partial(run_case, workload, kernel) for workload, kernel in cases})
