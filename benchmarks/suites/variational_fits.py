"""Runs each side of the variational suite on arrays, with NaN in the gaps."""
import contextlib
import io
import json
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable

import numpy as np
from scipy.special import expit

import harness
import workloads

Views = list[np.ndarray]


@dataclass
class Fit:
    """The seconds of each run, the first of them cold, and what the runs found."""
    seconds: list[float]
    factors: int
    elbo: float | None = None
    log_likelihood: float | None = None
    converged: bool = True
    active: list[list[str]] = field(default_factory=list)
    scores: list[list[float]] = field(default_factory=list)
    loadings: Views = field(default_factory=list)
    means: Views = field(default_factory=list)
    sds: Views = field(default_factory=list)

    @property
    def warm(self) -> float:
        return float(np.median(self.seconds[len(self.seconds) // 2:]))


def _write(views: Views) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=harness.SCRATCH))
    files = [folder / f"view{v}" for v in range(len(views))]
    for view, file in zip(views, files):
        view.astype("<f8", copy=False).tofile(file)
    return files


def job(method: str, views: Views, k: int | None, *, repeats: int = 1, impute: bool = False, **options: object) -> dict:
    inputs = [{"name": file.name, "file": str(file), "rows": len(view), "columns": view.shape[1]} for view, file in zip(views, _write(views))]
    settings = {name: str(value) for name, value in (options | {"latentDimensions": k}).items() if value is not None}
    return {"method": method, "options": settings, "views": inputs, "repeats": repeats, "impute": impute}


def ours(jobs: list[dict], jvm_options: Iterable[str] = ()) -> list[Fit]:
    """Runs the jobs in one new JVM."""
    listing = harness.SCRATCH / "jobs.json"
    listing.write_text(json.dumps(jobs))
    fits = [Fit(**found) for found in harness.java("variational.Fits", listing, options=jvm_options)["fits"]]
    for fit, done in zip(fits, jobs):
        for view in done["views"]:
            if done["impute"]:
                fit.means.append(np.fromfile(view["file"] + ".mean").reshape(view["rows"], -1))
                fit.sds.append(np.fromfile(view["file"] + ".sd").reshape(view["rows"], -1))
            Path(view["file"]).unlink()
    return fits


def ccagfa(views: Views, k: int, starts: int) -> Fit | None:
    """Has the median ELBO and number of factors over its random starts."""
    folder = harness.supplied("CCAGFA", "CCAGFA")
    if folder is None:
        return None
    runs = harness.rscript("variational_ccagfa.R", folder, k, starts, len(views[0]), *_write(views))["starts"]
    return Fit([run["seconds"] for run in runs], int(np.median([run["factors"] for run in runs])), float(np.median([run["elbo"] for run in runs])))


def time_runs(run: Callable[[], object], repeats: int) -> tuple[list[float], object]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            result = run()
        seconds.append(time.perf_counter() - start)
    return seconds, result


def cca_zoo(name: str, views: Views, k: int) -> Fit | None:
    module = harness.imported("CCA_ZOO", "cca_zoo.probabilistic")
    if module is None:
        return None
    seconds, model = time_runs(lambda: getattr(module, name)(n_components=k, random_state=0).fit(views), 2)
    return Fit(seconds, model.n_components_)


def mofapy2(views: Views, k: int, *, likelihoods: list[str] | None = None, spike_and_slab: bool = False, drop: float | None = 0.001, repeats: int = 2) -> Fit | None:
    """Its fast mode, dropping factors under a share of the variance. Without spike and slab its model is nearest to GFA."""
    module = harness.imported("MOFAPY2", "mofapy2.run.entry_point")
    if module is None:
        return None
    likelihoods = likelihoods or ["gaussian"] * len(views)

    def run():
        entry = module.entry_point()
        entry.set_data_matrix([[view.copy()] for view in views], likelihoods=likelihoods)
        entry.set_model_options(factors=k, spikeslab_weights=spike_and_slab, ard_weights=True)
        # It stops sooner if it checks the ELBO at every step.
        entry.set_train_options(convergence_mode="fast", freqELBO=1, dropR2=drop, seed=1, quiet=True)
        entry.build()
        entry.run()
        return entry.model.nodes

    seconds, nodes = time_runs(run, repeats)
    z = nodes["Z"].getExpectation()
    means = []
    for view, likelihood, w, y in zip(views, likelihoods, nodes["W"].getExpectation(), nodes["Y"].getNodes()):
        # Its own imputation leaves the intercepts out and rounds probabilities, which would make it look worse.
        if likelihood == "gaussian":
            means.append(z @ w.T + np.nanmean(view, axis=0))
        else:
            means.append((y.ratefn if likelihood == "poisson" else expit)(z @ w.T + y.means))
    return Fit(seconds, z.shape[1], scores=z.tolist(), loadings=nodes["W"].getExpectation(), means=means)


def write_csv_files(views: Views) -> list[Path]:
    directory = Path(tempfile.mkdtemp(dir=harness.SCRATCH))
    workloads.write_views(views, directory)
    return sorted(directory.glob("view*.csv"))


def time_our_command(files: list[Path], k: int | None, **options: object) -> float:
    """The seconds of a whole `parallax fit gfa`, which also saves the model and writes the report."""
    flags = [part for name, value in (options | {"latent-dimensions": k}).items() if value is not None for part in (f"--{name}", value)]
    harness.time_process([harness.PARALLAX, "--help"], 1)  # It builds itself on first use.
    return harness.time_process([harness.PARALLAX, "fit", "gfa", *files, *flags, "--out", harness.SCRATCH / "ours"], 1)


def time_mofapy2_script(files: list[Path], **options: object) -> float:
    script = harness.SUITES / "variational_script.py"
    return harness.time_process([sys.executable, script, json.dumps(options), harness.SCRATCH / "theirs", *files], 1)
