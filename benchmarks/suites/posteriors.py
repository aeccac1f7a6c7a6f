"""Hierarchical and non-Gaussian posteriors, written plainly, beside expert Stan and NumPyro programs: effective draws per second.

One chain of 1000 + 1000 for each seed. The score is the smallest bulk or tail ESS over a case's sites, and Stan's runs decide `correct`.
"""
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np

import comparison
import harness
import numpyro_posteriors
import posterior_data as inputs
import samplers
from comparison import SEEDS, Kind, Size
from posterior_data import Data

DATA_SEED = 12

# A case leaves the held-out group as soon as it guides any change to Parallax.
CORE, OTHER, HELD_OUT = "core", "other", "held-out"


@dataclass(frozen=True)
class Case:
    """The scored sites, and either a data set of posteriordb with its preparation, or a simulation."""

    group: str
    kind: Kind
    size: Size
    sites: str
    data_name: str | None = None
    prepare: Callable[[Data], Data] = dict
    simulate: Callable[[np.random.Generator], Data] | None = None

    def load_data(self, checkout: Path | None) -> Data:
        if self.simulate:
            return self.simulate(np.random.default_rng(DATA_SEED))
        return self.prepare(inputs.read_data_set(checkout, self.data_name))


CASES = {
    "radon": Case(CORE, Kind.HIERARCHICAL, Size.TALL, "mu_a mu_b sigma sigma_a sigma_b a b", "radon_all"),
    "election": Case(CORE, Kind.HIERARCHICAL, Size.TALL, "beta sigma_a sigma_b sigma_c sigma_d sigma_e d", "election88", inputs.prepare_election),
    "horseshoe": Case(CORE, Kind.NON_GAUSSIAN, Size.WIDE, "beta0 tau caux", "ovarian"),
    "wells": Case(CORE, Kind.NON_GAUSSIAN, Size.TALL, "beta", "wells_data", inputs.prepare_wells),
    "bym2": Case(CORE, Kind.HIERARCHICAL, Size.WIDE, "beta0 sigma rho", "traffic_accident_nyc"),
    "level": Case(CORE, Kind.TIME_SERIES, Size.SMALL, "beta sigma sigma_level", "uk_drivers", inputs.prepare_level),
    "volatility": Case(CORE, Kind.TIME_SERIES, Size.WIDE, "mu phi sigma", simulate=inputs.simulate_volatility),
    "negbin": Case(CORE, Kind.NON_GAUSSIAN, Size.TALL, "beta shape", simulate=inputs.simulate_negbin),
    "gp": Case(CORE, Kind.GAUSSIAN_PROCESS, Size.SMALL, "rho alpha sigma", simulate=inputs.simulate_gp),
    "slopes": Case(OTHER, Kind.HIERARCHICAL, Size.TALL, "mu tau beta", simulate=inputs.simulate_slopes),
    "gp-counts": Case(OTHER, Kind.GAUSSIAN_PROCESS, Size.SMALL, "rho alpha mu f", simulate=inputs.simulate_gp_counts),
    "frailty": Case(OTHER, Kind.HIERARCHICAL, Size.TALL, "beta shape sigma frailty", simulate=inputs.simulate_frailty),
    "ratings": Case(OTHER, Kind.HIERARCHICAL, Size.TALL, "cutpoints sigma_quality sigma_leniency leniency", simulate=inputs.simulate_ratings),
    "dynamic": Case(OTHER, Kind.TIME_SERIES, Size.SMALL, "start drift sigma", simulate=inputs.simulate_dynamic),
    "irt": Case(OTHER, Kind.HIERARCHICAL, Size.TALL, "easiness log_discrimination sigma_easiness sigma_discrimination", simulate=inputs.simulate_irt),
    "softmax": Case(OTHER, Kind.NON_GAUSSIAN, Size.TALL, "beta", simulate=inputs.simulate_softmax),
    "spline": Case(OTHER, Kind.NON_GAUSSIAN, Size.TALL, "weights tau sigma nu", simulate=inputs.simulate_spline),
    "zero-inflated": Case(OTHER, Kind.NON_GAUSSIAN, Size.TALL, "beta inflation sigma", simulate=inputs.simulate_zero_inflated),
    "vector-autoregression": Case(OTHER, Kind.TIME_SERIES, Size.TALL, "A tau", simulate=inputs.simulate_vector_autoregression),
    "pharmacokinetics": Case(OTHER, Kind.HIERARCHICAL, Size.SMALL, "mu tau sigma", simulate=inputs.simulate_pharmacokinetics),
    "beta-regression": Case(HELD_OUT, Kind.NON_GAUSSIAN, Size.TALL, "beta gamma", simulate=inputs.simulate_beta_regression),
    "tobit": Case(OTHER, Kind.NON_GAUSSIAN, Size.TALL, "beta sigma", simulate=inputs.simulate_tobit),
    "occupancy": Case(HELD_OUT, Kind.NON_GAUSSIAN, Size.TALL, "beta baseline slope", simulate=inputs.simulate_occupancy),
    "football": Case(HELD_OUT, Kind.HIERARCHICAL, Size.TALL, "beta attack defence sigma_attack sigma_defence", simulate=inputs.simulate_football),
    "measurement-error": Case(OTHER, Kind.HIERARCHICAL, Size.TALL, "intercept slope mu tau sigma", simulate=inputs.simulate_measurement_error),
    "count-series": Case(HELD_OUT, Kind.TIME_SERIES, Size.SMALL, "beta phi sigma", simulate=inputs.simulate_count_series),
}

# Each of these takes minutes.
SLOW_CASES = {"election", "gp", "bym2"}

# The rows, and the features of two views.
GROUPED_GFA_SHAPES = {"grouped-gfa-tall": (1000, (20, 15)), "grouped-gfa-wide": (100, (60, 50))}


def flatten_sites(sites: list[str], draws: samplers.Draws) -> np.ndarray:
    return np.dstack([draws[site].reshape(*draws[site].shape[:2], -1) for site in sites])


def compare_with_peers(name: str, checkout: Path | None) -> comparison.Result:
    sites, program = CASES[name].sites.split(), name.replace("-", "_")
    data = CASES[name].load_data(checkout)
    path = samplers.write_data(data)
    score = partial(samplers.score, quantities=partial(flatten_sites, sites))
    ours = samplers.parallax(name, [path], sites, 1, jit_seconds=comparison.JIT_SECONDS, seeds=SEEDS)
    stan = samplers.Stan(program)
    peers = {"stan": [stan.run(str(path), sites, 1, seed) for seed in SEEDS]}
    model = getattr(numpyro_posteriors, f"define_{program}", None)
    if model and not comparison.IS_QUICK:
        peers["numpyro"] = samplers.numpyro(partial(model, data), 1, SEEDS)
    scores = {peer: [score(run) for run in runs] for peer, runs in peers.items()}
    return comparison.report_peers(name, [score(run) for run in ours], scores, score(samplers.pool_chains(peers["stan"])))


def compare_grouped_gfa(name: str) -> None:
    """GFA in four groups against GFA of one group of the same size, by the time of a whole fit. The target is a ratio of 0.5."""
    sites = ["tau_a", "tau_b"]

    def fit_groups(group_count: int) -> samplers.Score:
        path = samplers.write_data(inputs.simulate_gfa(np.random.default_rng(DATA_SEED), *GROUPED_GFA_SHAPES[name], group_count))
        run = samplers.parallax("grouped-gfa", [path], sites, 1, jit_seconds=0, seeds=SEEDS[:1])[0]
        return samplers.score(run, partial(flatten_sites, sites))

    grouped, ungrouped = fit_groups(4), fit_groups(1)
    harness.report(
        name, "ungrouped", ungrouped.run.seconds / grouped.run.seconds, cold=True, correct=grouped.ess > 100,
        ours_seconds=grouped.run.seconds, ours_gradients=grouped.run.gradients, ours_ess=grouped.ess,
        peer_seconds=ungrouped.run.seconds, peer_gradients=ungrouped.run.gradients, peer_ess=ungrouped.ess,
    )


if __name__ == "__main__":
    comparison.pin_to_one_core()
    checkout = harness.supplied("POSTERIORDB", "the cases with data from posteriordb")
    cases = {name: partial(compare_with_peers, name, checkout) for name, case in CASES.items() if checkout or case.simulate}
    if comparison.IS_QUICK:
        cases = {name: run for name, run in cases.items() if name not in SLOW_CASES and CASES[name].group != OTHER}
    else:
        cases |= {name: partial(compare_grouped_gfa, name) for name in GROUPED_GFA_SHAPES}
    groups = {name: (case.group, case.kind, case.size) for name, case in CASES.items()}
    harness.main(cases, partial(comparison.report_summaries, groups=groups))
