"""What each deterministic estimator maximises, worked out from anyone's weights whatever their scale and sign."""
from typing import Callable

import numpy as np
import scipy.linalg
import scipy.stats

Matrices = list[np.ndarray]
Objective = Callable[[Matrices, Matrices], float]


def _within_span(views: Matrices, weights: Matrices, c: float, own_share: float) -> np.ndarray:
    """The top eigenvalues of ridge CCA among the given weights, with a share of each view's own covariance kept."""
    scores = [x @ w / np.sqrt(len(x) - 1) for x, w in zip(views, weights)]
    own = scipy.linalg.block_diag(*(z.T @ z for z in scores))
    ridge = scipy.linalg.block_diag(*(w.T @ w for w in weights))
    joint = np.hstack(scores).T @ np.hstack(scores)
    return scipy.linalg.eigvalsh(joint - (1 - own_share) * own, (1 - c) * own + c * ridge)[-weights[0].shape[1] :]


def ridge(c: float) -> Objective:
    return lambda views, weights: _within_span(views, weights, c, 0).sum()


def eckart_young(c: float) -> Objective:
    return lambda views, weights: (_within_span(views, weights, c, 1 - c) ** 2).sum()


def penalised_eckart_young(l1: float, l2: float, *, by_rows: bool) -> Objective:
    """Minus the loss with its elastic-net penalty, which sets the scale of the weights too."""

    def objective(views: Matrices, weights: Matrices) -> float:
        scores = [x @ w / np.sqrt(len(x) - 1) for x, w in zip(views, weights)]
        own, joined = sum(z.T @ z for z in scores) / len(views), np.vstack(weights)
        size = np.linalg.norm(joined, axis=1) if by_rows else np.abs(joined)
        return 2 * (sum(scores) ** 2).sum() / len(views) - (own**2).sum() - l1 * size.sum() - l2 / 2 * (joined**2).sum()

    return objective


def carroll(c: float) -> Objective:
    """The top eigenvalues of the summed hat matrices, within the span of the scores."""

    def objective(views: Matrices, weights: Matrices) -> float:
        basis = scipy.linalg.orth(np.hstack([x @ w for x, w in zip(views, weights)]))
        hats = 0
        for x in views:
            u, s, _ = np.linalg.svd(x / np.sqrt(len(x) - 1), full_matrices=False)
            hats += (basis.T @ u * (s**2 / ((1 - c) * s**2 + c))) @ u.T @ basis
        return np.linalg.eigvalsh(hats)[-weights[0].shape[1] :].sum()

    return objective


def variance(views: Matrices, weights: Matrices) -> float:
    return (views[0] @ scipy.linalg.orth(weights[0])).var(axis=0).sum()


def _first(views: Matrices, weights: Matrices) -> tuple[Matrices, Matrices]:
    """The first component's unit directions and scores. Peers deflate in different ways, so later ones differ."""
    directions = [w[:, 0] / np.linalg.norm(w[:, 0]) for w in weights]
    return directions, [x @ w for x, w in zip(views, directions)]


def covariance(views: Matrices, weights: Matrices) -> float:
    _, (a, b) = _first(views, weights)
    return abs(a @ b) / (len(a) - 1)


def regression(l1: float, l2: float) -> Objective:
    """The fall in both views' elastic-net regressions on the other's unit score, each at its best scale."""

    def objective(views: Matrices, weights: Matrices) -> float:
        directions, scores = _first(views, weights)
        n = len(views[0])
        return sum(
            max(0, abs(own @ other) / np.linalg.norm(other) - n * l1 * np.abs(w).sum()) ** 2 / (own @ own + n * l2)
            for w, own, other in zip(directions, scores, scores[::-1])
        )

    return objective


def spearman(views: Matrices, weights: Matrices) -> float:
    return abs(scipy.stats.spearmanr(*_first(views, weights)[1]).statistic)


def correlation(views: Matrices, weights: Matrices) -> float:
    return np.corrcoef(*_first(views, weights)[1])[0, 1]
