"""Generalised linear models of 100,000 rows: one gradient beside Stan's `_glm` functions and JAX on one core, and SVI on two cores."""
import os
import time
from functools import partial
from pathlib import Path

import numpy as np

import harness
import samplers

ROW_COUNT = 100_000
COORDINATE = 0.05
ROUND_COUNT = 5
ALL_CORES = os.sched_getaffinity(0)


def simulate(model: str, term_count: int) -> dict:
    rng = np.random.default_rng(1)
    design = np.column_stack([np.ones(ROW_COUNT), rng.standard_normal((ROW_COUNT, term_count - 1))])
    predictor = design @ rng.normal(0, 0.2, term_count)
    y = rng.binomial(1, 1 / (1 + np.exp(-predictor))) if model == "wells" else rng.negative_binomial(3, 3 / (3 + np.exp(1 + predictor)))
    return {"N": ROW_COUNT, "K": term_count, "X": design, "y": y}


def time_jax(model: str, data: dict, point: np.ndarray) -> tuple[float, np.ndarray]:
    """The seconds of one compiled gradient, with the design matrix in the faster of its two layouts, and that gradient."""
    import jax
    import jax.numpy as jnp
    from jax.scipy.special import gammaln

    jax.config.update("jax_enable_x64", True)
    y, term_count = jnp.asarray(data["y"], float), data["K"]
    counts, frequencies = np.unique(data["y"], return_counts=True)

    def compute_log_density(theta: jax.Array, design: jax.Array) -> jax.Array:
        beta = theta[:term_count]
        predictor = design @ beta if design.shape[0] == ROW_COUNT else beta @ design
        if model == "wells":
            return jnp.sum(y * predictor - jax.nn.softplus(predictor)) - beta @ beta / 50
        shape, logit = jnp.exp(theta[-1]), predictor - theta[-1]
        prior = 2 * theta[-1] - 0.2 * shape - beta @ beta / 8
        return jnp.sum(y * logit - (y + shape) * jax.nn.softplus(logit)) + frequencies @ (gammaln(counts + shape) - gammaln(shape)) + prior

    evaluate, position, medians = jax.jit(jax.value_and_grad(compute_log_density)), jnp.asarray(point), []
    for design in map(jnp.asarray, (data["X"], np.ascontiguousarray(data["X"].T))):
        seconds = []
        for _ in range(20 * ROUND_COUNT):
            start = time.perf_counter()
            gradient = jax.block_until_ready(evaluate(position, design))[1]
            seconds.append(time.perf_counter() - start)
        medians.append(np.median(seconds))
    return float(min(medians)), np.asarray(gradient)


def time_stan(model: str, path: Path) -> float:
    """The seconds of one leapfrog step, in trajectories whose steps are too short for a U-turn."""
    fit = samplers.Stan(model).model.sample(
        str(path), 1, iter_warmup=0, iter_sampling=ROUND_COUNT, adapt_engaged=False, step_size=1e-7, max_treedepth=6, inits=0, seed=1, show_progress=False
    )
    return fit.time[0]["sampling"] / (fit.method_variables()["n_leapfrog__"].sum() + ROUND_COUNT)


def compare_gradients(case: str, model: str, term_count: int) -> None:
    os.sched_setaffinity(0, {min(ALL_CORES)})
    data = simulate(model, term_count)
    path = samplers.write_data(data)
    ours = harness.java("nuts.TimeGlm", "gradient", model, path, COORDINATE)
    seconds = float(np.median(ours["seconds"][-ROUND_COUNT:]))
    jax_seconds, expected = time_jax(model, data, np.full(len(ours["gradient"]), COORDINATE))
    peers = {"jax": jax_seconds, "stan": float(time_stan(model, path))}
    fastest = min(peers, key=peers.get)
    harness.report(
        case, fastest, peers[fastest] / seconds, cold=False, correct=np.allclose(ours["gradient"], expected, rtol=1e-9),
        ours_seconds=seconds, jax_seconds=peers["jax"], stan_seconds=peers["stan"],
    )


def compare_cores(case: str, model: str) -> None:
    os.sched_setaffinity(0, ALL_CORES)
    ours = harness.java("nuts.TimeGlm", "svi", model, samplers.write_data(simulate(model, 20)))
    one, two = map(float, np.median(ours["seconds"], axis=1))
    harness.report(case, "one core", one / two, cold=False, correct=ours["means"][0] == ours["means"][1], one_core_seconds=one, two_core_seconds=two)


if __name__ == "__main__":
    families = {"logistic": "wells", "negbin": "negbin"}
    cases = {
        f"{family}-{term_count}": partial(compare_gradients, f"{family}-{term_count}", model, term_count)
        for family, model in families.items()
        for term_count in (5, 20)
    }
    harness.main(cases | {f"{family}-svi": partial(compare_cores, f"{family}-svi", model) for family, model in families.items()})
