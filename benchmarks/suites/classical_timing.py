"""Times one fit of standardised views by Parallax, by a Python peer or by an R peer, each in a process of its own."""
import multiprocessing
import subprocess
import sys
import time
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Callable

import numpy as np

import harness
import workloads

# A Python peer that needs longer is stopped, and the ratio against it is a lower bound.
PEER_LIMIT_SECONDS = 30


@dataclass(frozen=True)
class Timing:
    warm: float
    first: float
    from_launch: float
    # None for a fit that was stopped.
    weights: list[np.ndarray] | None
    converged: bool = True
    p_values: tuple[float, ...] = ()
    correlations: tuple[float, ...] = ()


@cache
def views(workload: str) -> list[np.ndarray]:
    return [(x - x.mean(axis=0)) / x.std(axis=0, ddof=1) for x in workloads.generate(workload)]


@cache
def files(workload: str) -> list[Path]:
    paths = [harness.SCRATCH / f"{workload}-{i}.doubles" for i in range(len(views(workload)))]
    for path, x in zip(paths, views(workload)):
        x.astype("<f8").tofile(path)
    return paths


def _launched(run: Callable[[], dict]) -> Timing:
    launch = time.time()
    result = run()
    weights = [np.array(w) for w in result["weights"]]
    from_launch = result.get("from_launch") or result["first_ended"] - launch
    return Timing(result["warm"], result["first"], from_launch, weights, result.get("converged", True),
                  tuple(result.get("p_values", ())), tuple(result.get("correlations", ())))


def parallax(workload: str, method: str, options: dict, count: int) -> Timing:
    text, paths = ",".join(f"{name}={value}" for name, value in options.items()), files(workload)[:count]
    return _launched(lambda: harness.java("classical.TimeFit", method, text, len(views(workload)[0]), *paths))


@cache
def r(workload: str, peer: str, k: int, penalty: float = 0) -> Timing:
    arguments = [peer, k, penalty, len(views(workload)[0]), *files(workload)]
    return _launched(lambda: harness.rscript("classical.R", *arguments, environment="r-pma" if peer == "PMA" else "r"))


def time_repeatedly(fit: Callable[[], object]) -> tuple[float, float, object]:
    """The seconds of a warm call and of the first, and the result."""
    seconds, began = [], time.perf_counter()
    while not seconds or (seconds[0] < 2 and (len(seconds) < 4 or time.perf_counter() - began < seconds[0] + 0.5)):
        start = time.perf_counter()
        result = fit()
        seconds.append(time.perf_counter() - start)
    return min(seconds[0], float(np.median(seconds))), seconds[0], result


@cache
def floor(workload: str, count: int) -> float:
    """One Gram matrix in OpenBLAS: of the joined features, or of each view's rows if those are fewer."""
    joined = np.hstack(views(workload)[:count])
    parts = [joined.T] if len(joined) > joined.shape[1] else views(workload)[:count]
    return time_repeatedly(lambda: [x @ x.T for x in parts])[0]


@cache
def time_start_up() -> float:
    """Launching Python and importing scikit-learn, on which cca_zoo is built too."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import sklearn.decomposition"], check=True)
    return time.perf_counter() - start


def _python(fit: Callable[[], list[np.ndarray]]) -> Timing:
    def child() -> None:
        warnings.simplefilter("ignore")
        sender.send(time_repeatedly(fit))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    warm, first, weights = receiver.recv() if receiver.poll(PEER_LIMIT_SECONDS) else (PEER_LIMIT_SECONDS, PEER_LIMIT_SECONDS, None)
    process.kill()
    process.join()
    return Timing(warm, first, time_start_up() + first, weights)


@cache
def _cca_zoo_classes() -> dict[str, type] | None:
    modules = [harness.imported("CCA_ZOO", f"cca_zoo.{family}") for family in ("linear", "sparse", "stochastic")]
    return {name: getattr(module, name) for module in modules for name in module.__all__} if all(modules) else None


@cache
def cca_zoo(workload: str, name: str, k: int, **options: float) -> Timing | None:
    if _cca_zoo_classes() is None:
        return None
    model, data = _cca_zoo_classes()[name](n_components=k, **options), views(workload)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    return _python(lambda: model.fit(data).weights_)


def cca_zoo_permutation_test(workload: str, ridge: float, permutation_count: int) -> Timing | None:
    if _cca_zoo_classes() is None:
        return None
    run_test = harness.imported("CCA_ZOO", "cca_zoo.model_selection").permutation_test_significance
    model, data = _cca_zoo_classes()["RidgeCCA"](n_components=1, shrinkage=ridge), views(workload)
    return _python(lambda: run_test(model, data, permutation_count, random_state=0) and [])


def numpy_permutation_test(workload: str, ridge: float, permutation_count: int) -> Timing:
    """The test of ridge CCA's first correlation, written by hand on one SVD of each view."""
    data = views(workload)

    def compute_p_value() -> float:
        decompositions = [np.linalg.svd(x / np.sqrt(len(x) - 1), full_matrices=False) for x in data]
        a, b = (u * s / np.sqrt((1 - ridge) * s**2 + ridge) for u, s, _ in decompositions)
        rng, correlations = np.random.default_rng(0), []
        for index in range(permutation_count + 1):
            shuffled = rng.permutation(b) if index else b
            left, _, right = np.linalg.svd(a.T @ shuffled, full_matrices=False)
            x, y = a @ left[:, 0], shuffled @ right[0]
            correlations.append(x @ y / np.sqrt((x @ x) * (y @ y)))
        return float(np.mean(np.array(correlations) >= correlations[0]))

    warm, first, p_value = time_repeatedly(compute_p_value)
    return Timing(warm, first, time_start_up() + first, [], p_values=(p_value,))


@cache
def scikit_learn(workload: str, name: str, k: int, **options: object) -> Timing:
    from sklearn import cross_decomposition, decomposition

    data = views(workload)
    if name == "PCA":
        return _python(lambda: [decomposition.PCA(k, random_state=0, **options).fit(data[0]).components_.T])

    def fit() -> list[np.ndarray]:
        model = getattr(cross_decomposition, name)(k, scale=False).fit(*data)
        return [getattr(model, f"{side}_rotations_", getattr(model, f"{side}_weights_")) for side in "xy"]

    return _python(fit)
