"""Posteriors of posteriordb by NUTS: effective draws per second, against our expert Stan programs (two metrics) and warmed NumPyro.

Four chains for each seed. The score is the smallest bulk or tail ESS over the parameters of the reference draws, which also decide
`correct`. Only data and reference draws come from the checkout.
"""
from functools import partial
from pathlib import Path

import numpy as np

import comparison
import harness
import numpyro_models
import posterior_data
import regressions
import samplers
from comparison import SEEDS, Kind, Size

CHAINS = 4

CASES = {
    "arK-arK": (Kind.REGRESSION, Size.SMALL),
    "diamonds-diamonds": (Kind.REGRESSION, Size.TALL),
    "earnings-earn_height": (Kind.REGRESSION, Size.TALL),
    "earnings-logearn_interaction": (Kind.REGRESSION, Size.TALL),
    "kidiq-kidscore_interaction": (Kind.REGRESSION, Size.SMALL),
    "kidiq_with_mom_work-kidscore_mom_work": (Kind.REGRESSION, Size.SMALL),
    "kilpisjarvi_mod-kilpisjarvi": (Kind.REGRESSION, Size.SMALL),
    "mesquite-logmesquite_logvas": (Kind.REGRESSION, Size.SMALL),
    "nes2000-nes": (Kind.REGRESSION, Size.SMALL),
    "sblrc-blr": (Kind.REGRESSION, Size.SMALL),
    "eight_schools-eight_schools_noncentered": (Kind.HIERARCHICAL, Size.SMALL),
    "low_dim_gauss_mix-low_dim_gauss_mix": (Kind.NON_GAUSSIAN, Size.TALL),
    "arma-arma11": (Kind.TIME_SERIES, Size.SMALL),
    "garch-garch11": (Kind.TIME_SERIES, Size.SMALL),
    "hmm_example-hmm_example": (Kind.TIME_SERIES, Size.SMALL),
    "bball_drive_event_0-hmm_drive_0": (Kind.TIME_SERIES, Size.SMALL),
    "gp_pois_regr-gp_pois_regr": (Kind.GAUSSIAN_PROCESS, Size.SMALL),
    "gp_pois_regr-gp_regr": (Kind.GAUSSIAN_PROCESS, Size.SMALL),
}


def select_columns(names: list[str], draws: samplers.Draws) -> np.ndarray:
    """Picks quantities named as Stan does, such as beta[2]."""
    picked = []
    for name in names:
        site, _, index = name.rstrip("]").partition("[")
        picked.append(draws[site][(..., *(int(i) - 1 for i in index.split(",") if i))])
    return np.stack(picked, axis=2)


def read_reference(checkout: Path, name: str) -> tuple[list[str], samplers.Score]:
    """The names of the parameters, and their moments in the reference draws."""
    chains = posterior_data.read_zipped_json(checkout / "posterior_database" / "reference_posteriors" / "draws" / "draws" / f"{name}.json.zip")
    names = list(chains[0])
    values = np.array([[chain[one] for one in names] for chain in chains]).transpose(0, 2, 1)
    return names, samplers.score(samplers.Run(1, {"values": values}), lambda draws: draws["values"])


def list_sites(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.partition("[")[0] for name in names))


def run_peers(program: str, data: posterior_data.Data, names: list[str]) -> dict[str, list[samplers.Score]]:
    stan, path = samplers.Stan(program), samplers.write_data(data, "peer")
    runs = {
        peer: [stan.run(str(path), list_sites(names), CHAINS, seed, metric) for seed in SEEDS]
        for peer, metric in {"stan": "diag_e", "stan-dense": "dense_e"}.items()
    }
    if not comparison.IS_QUICK:
        runs["numpyro"] = samplers.numpyro(partial(getattr(numpyro_models, program), data), CHAINS, SEEDS)
    return {peer: [samplers.score(run, partial(select_columns, names)) for run in own] for peer, own in runs.items()}


def compare_with_peers(checkout: Path, name: str) -> comparison.Result:
    data_name, model_name = name.split("-")
    data = posterior_data.read_data_set(checkout, data_name)
    names, reference = read_reference(checkout, name)
    run_ours = partial(samplers.parallax, name, [samplers.write_data(data)], list_sites(names), CHAINS)
    warm = [samplers.score(run, partial(select_columns, names)) for run in run_ours(jit_seconds=comparison.JIT_SECONDS, seeds=SEEDS)]
    if CASES[name][0] == Kind.REGRESSION:
        program = "regression"
        peers = run_peers(program, regressions.DATA_BY_MODEL[model_name](data), regressions.rename_parameters(names))
    else:
        program = model_name.removesuffix("_noncentered")
        peers = run_peers(program, data, names)
    result = comparison.report_peers(name, warm, peers, reference)

    cold = samplers.score(run_ours(jit_seconds=0, seeds=SEEDS[:1])[0], partial(select_columns, names))
    from_source = samplers.Stan(program).read_compile_seconds() + peers["stan"][0].run.seconds
    harness.report(
        name, "stan-compile-and-run", from_source / cold.run.process_seconds, cold=True, correct=not cold.find_failed_checks(reference),
        ours_seconds=cold.run.process_seconds, peer_seconds=from_source,
    )
    return result


def simulate_grouped_logistic(rows: int = 100_000, groups: int = 1000, terms: int = 5) -> posterior_data.Data:
    rng = np.random.default_rng(0)
    x, group = rng.standard_normal((rows, terms)), rng.integers(groups, size=rows)
    logit = rng.normal(-0.5, 0.8, groups)[group] + x @ rng.normal(0, 0.5, terms)
    y = rng.random(rows) < 1 / (1 + np.exp(-logit))
    return {"N": rows, "K": terms, "G": groups, "X": x, "group": group + 1, "y": y.astype(int)}


def compare_grouped_logistic() -> None:
    """One chain and one seed in a 512 MB heap, and cold, since the chain takes far longer than the JIT does."""
    data, sites, seeds = simulate_grouped_logistic(), ["mu", "tau", "a", "beta"], SEEDS[:1]
    path = samplers.write_data(data)
    score = partial(samplers.score, quantities=lambda draws: np.dstack([draws[site] for site in sites]))
    ours = score(samplers.parallax("grouped-logistic", [path], sites, 1, jit_seconds=0, seeds=seeds, options=["-Xmx512m"])[0])
    stan = score(samplers.Stan("grouped_logistic").run(str(path), sites, 1, seeds[0]))
    numpyro = score(samplers.numpyro(partial(numpyro_models.grouped_logistic, data), 1, seeds)[0])
    comparison.report_peers("grouped-logistic", [ours], {"stan": [stan], "numpyro": [numpyro]}, stan, cold=True)


if __name__ == "__main__":
    comparison.pin_to_one_core()
    checkout = harness.supplied("POSTERIORDB", "the posteriors of posteriordb")
    cases = {name: partial(compare_with_peers, checkout, name) for name in CASES if checkout}
    if not comparison.IS_QUICK:
        cases["grouped-logistic"] = compare_grouped_logistic
    harness.main(cases, partial(comparison.report_summaries, groups={name: ("all", *groups) for name, groups in CASES.items()}))
