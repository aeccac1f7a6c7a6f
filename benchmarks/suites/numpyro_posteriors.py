"""The suite `posteriors` in NumPyro, in double precision and parameterised as the Stan programs are. Each model takes a case's data."""
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import custom_vjp, lax, nn
from jax.scipy.linalg import cho_solve
from jax.scipy.special import gammaln, log_ndtr
from numpyro import deterministic, factor, sample
from numpyro.distributions import constraints

from posterior_data import Data

numpyro.enable_x64()


def sample_normal(name: str, sd, *shape: int) -> jnp.ndarray:
    return sample(name, dist.Normal(0, sd).expand(shape))


def sample_scale(name: str) -> jnp.ndarray:
    return sample(name, dist.HalfNormal(1))


def sample_non_centred(name: str, sd_name: str, size: int) -> jnp.ndarray:
    return deterministic(name, sample_scale(sd_name) * sample_normal(f"{name}_standard", 1, size))


def observe_poisson(y: np.ndarray, log_rate: jnp.ndarray) -> None:
    """Without the logarithm of an exponential, and the factorials, that `dist.Poisson` would compute."""
    factor("y", y @ log_rate - jnp.exp(log_rate).sum())


def define_radon(d: Data) -> None:
    a, b = (sample(name, dist.Normal(sample_normal(f"mu_{name}", 10), sample_scale(f"sigma_{name}")).expand((d["J"],))) for name in "ab")
    county = d["county_idx"] - 1
    sample("y", dist.Normal(a[county] + b[county] * d["floor_measure"], sample_scale("sigma")), obs=d["log_radon"])


def define_election(d: Data) -> None:
    logit = d["X"] @ sample_normal("beta", 5, d["K"])
    for name, grouping in zip("abcde", ("age", "edu", "age_edu", "state", "region_full")):
        logit += sample_non_centred(name, f"sigma_{name}", d[f"n_{grouping}"])[d[grouping] - 1]
    sample("y", dist.Bernoulli(logits=logit), obs=d["y"])


def define_horseshoe(d: Data) -> None:
    local = jnp.square(sample("tau", dist.HalfCauchy(2 * d["scale_global"])) * sample("lambda", dist.HalfCauchy(1).expand((d["d"],))))
    slab = 4 * sample("caux", dist.InverseGamma(50, 50))
    beta = sample_normal("z", 1, d["d"]) * jnp.sqrt(slab * local / (slab + local))
    sample("y", dist.Bernoulli(logits=sample_normal("beta0", 5) + d["x"] @ beta), obs=d["y"])


def define_wells(d: Data) -> None:
    sample("y", dist.Bernoulli(logits=d["X"] @ sample_normal("beta", 5, d["K"])), obs=d["y"])


def define_bym2(d: Data) -> None:
    rho, theta = sample("rho", dist.Beta(0.5, 0.5)), sample_normal("theta", 1, d["N"])
    phi = sample("phi", dist.ImproperUniform(constraints.real, (), (d["N"],)))
    factor("icar", -0.5 * (jnp.square(phi[d["node1"] - 1] - phi[d["node2"] - 1]).sum() + jnp.square(phi.sum() / (0.001 * d["N"]))))
    effect = jnp.sqrt(1 - rho) * theta + jnp.sqrt(rho / d["scaling_factor"]) * phi
    observe_poisson(d["y"], np.log(d["E"]) + sample_normal("beta0", 1) + sample_scale("sigma") * effect)


def define_level(d: Data) -> None:
    mean = jnp.cumsum(sample_non_centred("steps", "sigma_level", d["n"])) + d["X"] @ sample_normal("beta", 10, d["K"])
    sample("y", dist.Normal(mean, sample_scale("sigma")), obs=d["y"])


def sample_autoregression(step_count: int) -> jnp.ndarray:
    phi = sample("phi", dist.Uniform(-1, 1))
    shocks = (sample_scale("sigma") * sample_normal("shock", 1, step_count)).at[0].divide(jnp.sqrt(1 - phi**2))
    return lax.scan(lambda last, shock: (phi * last + shock,) * 2, 0.0, shocks)[1]


def define_volatility(d: Data) -> None:
    log_variance = sample_autoregression(d["T"]) + sample_normal("mu", 5)
    factor("y", -0.5 * (log_variance.sum() + np.square(d["y"]) @ jnp.exp(-log_variance)))


def define_negbin(d: Data) -> None:
    """The gamma functions are taken once for each distinct count."""
    shape, y = sample("shape", dist.Gamma(2, 0.2)), d["y"]
    log_odds = d["X"] @ sample_normal("beta", 2, d["K"]) - jnp.log(shape)
    values, counts = np.unique(y, return_counts=True)
    factor("y", counts @ (gammaln(values + shape) - gammaln(shape)) + y @ log_odds - (y + shape) @ nn.softplus(log_odds))


@custom_vjp
def compute_normal_log_density(covariance: jnp.ndarray, y: jnp.ndarray) -> jnp.ndarray:
    """With its own adjoint, which takes less arithmetic than that of the Cholesky factorisation."""
    return _run_forward(covariance, y)[0]


def _run_forward(covariance: jnp.ndarray, y: jnp.ndarray) -> tuple:
    lower = lax.linalg.cholesky(covariance, symmetrize_input=False)
    solution = cho_solve((lower, True), y)
    return -0.5 * y @ solution - jnp.log(jnp.diagonal(lower)).sum(), (lower, solution)


def _run_backward(saved: tuple, gradient: jnp.ndarray) -> tuple:
    lower, solution = saved
    inverse = cho_solve((lower, True), jnp.eye(len(solution)))
    return 0.5 * gradient * (jnp.outer(solution, solution) - inverse), -gradient * solution


compute_normal_log_density.defvjp(_run_forward, _run_backward)


def define_gp(d: Data) -> None:
    correlation = jnp.exp(-0.5 * np.subtract.outer(d["x"], d["x"]) ** 2 * sample("rho", dist.InverseGamma(5, 5)) ** -2)
    covariance = sample_scale("alpha") ** 2 * correlation + sample_scale("sigma") ** 2 * np.eye(d["N"])
    factor("y", compute_normal_log_density(covariance, d["y"]))


def define_irt(d: Data) -> None:
    easiness = sample_normal("easiness", sample_scale("sigma_easiness"), d["I"])
    discrimination = jnp.exp(sample_normal("log_discrimination", sample_scale("sigma_discrimination"), d["I"]))
    sample("y", dist.Bernoulli(logits=jnp.outer(sample_normal("ability", 1, d["P"]), discrimination) + easiness), obs=d["y"])


def define_softmax(d: Data) -> None:
    beta = sample_normal("beta", 2, d["K"], d["C"] - 1)
    totals = d["X"].T @ np.eye(d["C"])[d["y"] - 1, 1:]
    factor("y", (totals * beta).sum() - nn.logsumexp(jnp.pad(beta.T @ d["X"].T, ((1, 0), (0, 0))), axis=0).sum())


def define_spline(d: Data) -> None:
    weights = deterministic("weights", sample_normal("intercept", 2) + jnp.cumsum(sample_non_centred("steps", "tau", d["K"])))
    sigma, nu = sample_scale("sigma"), sample("nu", dist.Gamma(2, 0.1))
    sample("y", dist.StudentT(nu), obs=(d["y"] - d["basis"] @ weights) / sigma)
    factor("jacobian", -d["N"] * jnp.log(sigma))


def define_zero_inflated(d: Data) -> None:
    beta, effect = sample_normal("beta", 2, d["K"]), sample_non_centred("effect", "sigma", d["J"])
    inflation, is_zero = sample("inflation", dist.Beta(2, 2)), d["y"] == 0
    zero_log_rate, positive_log_rate = (d["X"][rows] @ beta + effect[d["site"][rows] - 1] for rows in (is_zero, ~is_zero))
    observe_poisson(d["y"][~is_zero], positive_log_rate)
    factor("zeros", jnp.log(inflation + (1 - inflation) * jnp.exp(-jnp.exp(zero_log_rate))).sum() + (~is_zero).sum() * jnp.log1p(-inflation))


def define_beta_regression(d: Data) -> None:
    mean, concentration = nn.sigmoid(d["X"] @ sample_normal("beta", 2, d["K"])), jnp.exp(d["X"] @ sample_normal("gamma", 2, d["K"]))
    a, b = mean * concentration, (1 - mean) * concentration
    factor("y", a @ np.log(d["y"]) + b @ np.log1p(-d["y"]) + (gammaln(concentration) - gammaln(a) - gammaln(b)).sum())


def define_tobit(d: Data) -> None:
    beta, sigma, is_zero = sample_normal("beta", 2, d["K"]), sample("sigma", dist.HalfNormal(2)), d["y"] == 0
    sample("y", dist.Normal(d["X"][~is_zero] @ beta, sigma), obs=d["y"][~is_zero])
    factor("zeros", log_ndtr(d["X"][is_zero] @ (-beta / sigma)).sum())


def define_occupancy(d: Data) -> None:
    logit, is_seen = d["X"] @ sample_normal("beta", 2, d["K"]), d["y"].any(axis=1)
    detection = sample_normal("baseline", 2) + sample_normal("slope", 2) * d["effort"]
    occupied = logit + (d["y"] * detection - nn.softplus(detection)).sum(axis=1)
    factor("y", occupied[is_seen].sum() + nn.softplus(occupied[~is_seen]).sum() - nn.softplus(logit).sum())


def define_football(d: Data) -> None:
    attack, defence = (sample_normal(name, sample_scale(f"sigma_{name}"), d["J"]) for name in ("attack", "defence"))
    observe_poisson(d["y"], d["X"] @ sample_normal("beta", 1, d["K"]) + attack[d["scorer"] - 1] - defence[d["opponent"] - 1])


def define_measurement_error(d: Data) -> None:
    exposure = sample("exposure", dist.Normal(sample_normal("mu", 2), sample_scale("tau")).expand((d["N"],)))
    sample("w", dist.Normal(exposure, sample_scale("sigma")), obs=d["w"].T)
    sample("y", dist.Bernoulli(logits=sample_normal("intercept", 2) + sample_normal("slope", 2) * exposure), obs=d["y"])


def define_count_series(d: Data) -> None:
    observe_poisson(d["y"], d["X"] @ sample_normal("beta", 2, d["K"]) + sample_autoregression(d["T"]))
