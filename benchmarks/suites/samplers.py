"""NUTS in Parallax, Stan and NumPyro, each timed over 1000 warm-up and 1000 kept draws per chain, chain after chain."""
import hashlib
import json
import logging
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
from arviz_stats.base import array_stats

import harness

WARMUP = DRAWS = 1000

# Five standard errors leave room for a thousand quantities at once.
MAX_STANDARD_ERRORS = 5
MAX_DIVERGENT_FRACTION = 0.005

# Draws by site, each shaped (chain, draw, ...).
Draws = dict[str, np.ndarray]


@dataclass(frozen=True)
class Run:
    seconds: float
    draws: Draws
    gradients: int = 0
    sampling_seconds: float = float("nan")
    process_seconds: float = float("nan")
    divergences: int = 0

    @property
    def chain_count(self) -> int:
        return len(next(iter(self.draws.values())))


@dataclass(frozen=True)
class Score:
    """The means and sds of the scored quantities with their Monte Carlo errors, and the smallest bulk or tail ESS among them."""

    run: Run
    means: np.ndarray
    errors: np.ndarray
    sds: np.ndarray
    sd_errors: np.ndarray
    ess: float

    @property
    def rate(self) -> float:
        return self.ess / self.run.seconds

    def agrees_with(self, means: np.ndarray, errors: np.ndarray) -> bool:
        return bool(np.all(np.abs(self.means - means) < MAX_STANDARD_ERRORS * np.hypot(self.errors, errors)))

    def find_failed_checks(self, reference: "Score") -> list[str]:
        """Which of the means, the sds and the number of divergences are not acceptable beside `reference`."""
        transition_count = self.run.chain_count * DRAWS
        is_passed = {
            "means": self.agrees_with(reference.means, reference.errors),
            "sds": np.all(np.abs(self.sds - reference.sds) < MAX_STANDARD_ERRORS * np.hypot(self.sd_errors, reference.sd_errors)),
            "divergences": self.run.divergences <= MAX_DIVERGENT_FRACTION * transition_count,
        }
        return [check for check, passed in is_passed.items() if not passed]


def score(run: Run, quantities: Callable[[Draws], np.ndarray]) -> Score:
    """Scores a run on quantities shaped (chain, draw, quantity), with the same ESS code for every sampler."""
    values = np.moveaxis(quantities(run.draws), 2, 0)
    mean_errors, sd_errors = (array_stats.mcse(values, method=method) for method in ("mean", "sd"))
    ess = min(array_stats.ess(values, method="bulk").min(), array_stats.ess(values, method="tail", prob=(0.05, 0.95)).min())
    return Score(run, values.mean(axis=(1, 2)), mean_errors, values.std(axis=(1, 2), ddof=1), sd_errors, float(ess))


def pool_chains(runs: list[Run]) -> Run:
    """One run with the chains of all of them."""
    return Run(sum(run.seconds for run in runs), {site: np.concatenate([run.draws[site] for run in runs]) for site in runs[0].draws})


def median(scores: list[Score]) -> Score:
    return sorted(scores, key=lambda one: one.rate)[len(scores) // 2]


def write_data(data: dict, name: str = "data") -> Path:
    """Writes numbers and arrays as Stan's JSON, which Parallax reads too."""
    path = harness.SCRATCH / f"{name}.json"
    path.write_text(json.dumps({key: np.asarray(value).tolist() for key, value in data.items()}))
    return path


def parallax(model: str, files: list[Path], sites: list[str], chains: int, *, jit_seconds: int, seeds: list[int], options=()) -> list[Run]:
    """One JVM makes untimed fits for `jit_seconds`, and then one per seed, timed from building the model to its draws."""
    folder = harness.SCRATCH / "draws"
    folder.mkdir(exist_ok=True)
    arguments = [model, chains, jit_seconds, ",".join(map(str, seeds)), ",".join(sites), folder, *files]
    result = harness.java("nuts.TimeNuts", *arguments, options=options)
    runs = []
    for seed, seconds, gradients, divergences in zip(seeds, result["seconds"], result["gradients"], result["divergences"]):
        draws = {
            site: np.fromfile(folder / f"{seed}-{site}", ">f8").astype(float).reshape(chains, DRAWS, *shape)
            for site, shape in result["shapes"].items()
        }
        runs.append(Run(seconds, draws, gradients, process_seconds=result["process_seconds"], divergences=divergences))
    return runs


class Stan:
    """A compiled Stan program. A run's time is Stan's own count, which leaves out its start and reading the output."""

    def __init__(self, name: str):
        """Compiles stan/`name`.stan, unless its executable is in the cache beside the peers."""
        from cmdstanpy import CmdStanModel

        logging.getLogger("cmdstanpy").disabled = True
        source = harness.SUITES / "stan" / f"{name}.stan"
        copy = Path(os.environ["PARALLAX_PEERS"]) / "stan" / hashlib.sha256(source.read_bytes()).hexdigest()[:16] / source.name
        self._compile_time_file = copy.with_suffix(".seconds")
        is_cached = copy.with_suffix("").exists()
        if not is_cached:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
        start = os.times()
        # Precompiled headers are CmdStan's default, which conda-forge's build switches off.
        options = {"STAN_NO_RANGE_CHECKS": True, "PRECOMPILED_HEADERS": "true"}
        self.model = CmdStanModel(stan_file=copy, stanc_options={"O1": True}, cpp_options=options)
        if not is_cached:
            end = os.times()
            self._compile_time_file.write_text(str(end.children_user + end.children_system - start.children_user - start.children_system))

    def read_compile_seconds(self) -> float:
        """The CPU time of the compilation that filled the cache."""
        return float(self._compile_time_file.read_text())

    def run(self, data, sites: list[str], chains: int, seed: int = 1, metric: str = "diag_e") -> Run:
        fit = self.model.sample(
            data, chains, parallel_chains=1, iter_warmup=WARMUP, iter_sampling=DRAWS, metric=metric, seed=seed, show_progress=False
        )
        draws = {site: fit.stan_variable(site) for site in sites}
        by_chain = {site: values.reshape(chains, DRAWS, *values.shape[1:]) for site, values in draws.items()}
        total, sampling = (sum(chain[phase] for chain in fit.time) for phase in ("total", "sampling"))
        return Run(total, by_chain, int(fit.method_variables()["n_leapfrog__"].sum()), sampling, divergences=int(fit.divergences.sum()))


def numpyro(model: Callable[[], None], chains: int, seeds: Sequence[int] = (1,)) -> list[Run]:
    """Warmed NumPyro, once per seed: a whole chain is compiled ahead of time, and only running it is timed."""
    import jax
    from numpyro.infer import MCMC, NUTS

    def run_chain(key):
        mcmc = MCMC(NUTS(model), num_warmup=WARMUP, num_samples=DRAWS, progress_bar=False)
        mcmc.run(key, extra_fields=("num_steps",))
        return mcmc.get_samples(), mcmc.get_extra_fields()

    compiled = jax.jit(run_chain).lower(jax.random.PRNGKey(0)).compile()
    runs = []
    for seed in seeds:
        keys = list(jax.random.split(jax.random.PRNGKey(seed), chains))
        start = time.perf_counter()
        samples, fields = zip(*(jax.block_until_ready(compiled(key)) for key in keys))
        seconds = time.perf_counter() - start
        gradients, divergences = (sum(int(chain[field].sum()) for chain in fields) for field in ("num_steps", "diverging"))
        runs.append(Run(seconds, {site: np.stack([chain[site] for chain in samples]) for site in samples[0]}, gradients, divergences=divergences))
    return runs
