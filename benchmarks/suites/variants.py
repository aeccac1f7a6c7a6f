"""The custom variants of PCCA by NUTS: effective draws per second, against the same models in warmed NumPyro.

One chain. The score is the smallest bulk ESS over the entries of W W', the noise and the variant's own parameters.
The cases `new-rows-*` are described in variants_new_rows.py.
"""
from functools import partial

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax.typing import ArrayLike
from numpyro import deterministic, enable_x64, factor, sample

import harness
import samplers
import variants_new_rows

enable_x64()

ROWS, FEATURES, OTHERS, FACTORS = 300, 10, 4, 2
VIEWS = ("left", "right")

# Each variant's own parameters that no rotation of the factors changes.
OWN = {
    "heavy-tails": ["df"],
    "sparse-loadings": ["global"],
    "covariates": ["effect_left", "effect_right"],
    "count-view": ["level", "shape"],
    "supervised": ["base"],
    "factors-in-time": ["memory"],
}


def simulate(variant: str, row_count: int = ROWS) -> dict:
    rng = np.random.default_rng(1)
    z = rng.standard_normal((row_count, FACTORS))
    for row in range(1, row_count if variant == "factors-in-time" else 0):
        z[row] = 0.7 * z[row - 1] + z[row]
    x = rng.standard_normal((row_count, OTHERS))
    data = {"N": row_count, "P": FEATURES, "Q": OTHERS, "K": FACTORS, "first_id": 0, "covariates": (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)}
    for view in VIEWS:
        w = rng.standard_normal((FEATURES, FACTORS))
        w *= np.eye(FACTORS)[np.arange(FEATURES) % FACTORS] if variant == "sparse-loadings" else 1
        noise = rng.standard_t(4, (row_count, FEATURES)) if variant == "heavy-tails" else rng.standard_normal((row_count, FEATURES))
        values = z @ w.T + 0.7 * noise + (x @ rng.standard_normal((OTHERS, FEATURES)) if variant == "covariates" else 0)
        data[view] = values - values.mean(axis=0)
    data["counts"] = rng.negative_binomial(5, 5 / (5 + np.exp(1.5 + z @ rng.normal(0, 0.5, (FACTORS, OTHERS)))))
    data["outcome"] = (rng.random(row_count) < 1 / (1 + np.exp(-1.5 * z[:, 0]))).astype(int)
    return data


def normal(name: str, *shape: int, sd: ArrayLike = 1):
    return sample(name, dist.Normal(0, sd).expand(shape))


def in_numpyro(variant: str, d: dict) -> None:
    """The branches are taken while JAX traces, so each variant compiles to its own model alone."""
    if variant == "factors-in-time":
        memory = sample("memory", dist.Uniform(-1, 1))
        z = sample("z", dist.ImproperUniform(dist.constraints.real, (), (ROWS, FACTORS)))
        first = dist.Normal(0, 1 / jnp.sqrt(1 - memory**2)).log_prob(z[0]).sum()
        factor("series", first + dist.Normal(memory * z[:-1]).log_prob(z[1:]).sum())
    else:
        z = normal("z", ROWS, FACTORS)
    noise = partial(dist.StudentT, sample("df", dist.Gamma(2, 0.1))) if variant == "heavy-tails" else dist.Normal
    size = sample("global", dist.HalfCauchy()) if variant == "sparse-loadings" else None
    for view in VIEWS:
        w = normal(f"raw_{view}", FEATURES, FACTORS, sd=1 if variant == "sparse-loadings" else sample(f"scale_{view}", dist.HalfCauchy()))
        if variant == "sparse-loadings":
            w = w * size * sample(f"local_{view}", dist.HalfCauchy().expand(w.shape))
        mean = z @ deterministic(f"W_{view}", w).T + normal(f"mu_{view}", FEATURES, sd=10 * d[view].std(axis=0, ddof=1))
        if variant == "covariates":
            mean += d["covariates"] @ normal(f"effect_{view}", FEATURES, OTHERS).T
        sample(view, noise(mean, sample(f"sd_{view}", dist.LogNormal().expand((FEATURES,)))), obs=d[view])
    if variant == "count-view":
        log_mean = normal("level", OTHERS, sd=3) + z @ normal("W_counts", OTHERS, FACTORS, sd=sample("scale_counts", dist.HalfCauchy())).T
        sample("counts", dist.NegativeBinomial2(jnp.exp(log_mean), sample("shape", dist.Gamma(2, 0.2))), obs=d["counts"])
    if variant == "supervised":
        sample("outcome", dist.Bernoulli(logits=z @ normal("slope", FACTORS, sd=2) + normal("base", sd=2)), obs=d["outcome"])


def quantities(own: list[str], draws: samplers.Draws) -> np.ndarray:
    w = np.concatenate([draws[f"W_{view}"] for view in VIEWS], axis=2)
    signal = (w @ np.swapaxes(w, 2, 3))[(..., *np.triu_indices(w.shape[2]))]
    return np.dstack([signal, *(draws[site].reshape(*w.shape[:2], -1) for site in [*own, "sd_left", "sd_right"])])


def compare(variant: str) -> None:
    data = simulate(variant)
    path = samplers.write_data(data)
    score = partial(samplers.score, quantities=partial(quantities, OWN[variant]))
    sites = [*OWN[variant], *(f"{site}_{view}" for site in ("W", "sd") for view in VIEWS)]
    # The first fit of a JVM is the cold one.
    cold, *warm = map(score, samplers.parallax(f"variant-{variant}", [path], sites, 1, jit_seconds=0, seeds=[1, 2, 3, 4]))
    theirs = score(samplers.numpyro(partial(in_numpyro, variant, data), 1)[0])
    for ours in (samplers.median(warm), cold):
        harness.report(
            variant, "numpyro", ours.rate / theirs.rate, cold=ours is cold, correct=ours.agrees_with(theirs.means, theirs.errors),
            ours_ess_per_second=ours.rate, peer_ess_per_second=theirs.rate, ours_seconds=ours.run.seconds, peer_seconds=theirs.run.seconds,
        )


if __name__ == "__main__":
    new_rows = {f"new-rows-{variant}": partial(variants_new_rows.compare, variant, simulate) for variant in variants_new_rows.VARIANTS}
    harness.main({variant: partial(compare, variant) for variant in OWN} | new_rows)
