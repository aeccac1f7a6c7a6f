"""The suites `posteriordb` and `pcca` in NumPyro, in double precision. Each model has the name of its Stan program."""
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import lax
from jax.scipy.special import logsumexp
from numpyro import deterministic, factor, sample
from numpyro.distributions import constraints

numpyro.enable_x64()


def flat(support=constraints.real, shape=()):
    return dist.ImproperUniform(support, (), shape)


def pcca_plain(x, k):
    w = sample("W", dist.Normal().expand((x.shape[1], k)))
    log_sd = sample("log_sd", dist.Normal().expand((x.shape[1],)))
    z = sample("Z", dist.Normal().expand((x.shape[0], k)))
    sample("X", dist.Normal(z @ w.T, jnp.exp(log_sd)), obs=x)


def score_prior(x, df, location, scale):
    prior = dist.StudentT(df, location, scale) if df else dist.Normal(location, scale or 1)
    return prior.log_prob(x).sum() if scale else 0.0


def regression(d):
    """As stan/regression.stan: on sufficient statistics, in coordinates that the QR decomposition of X decorrelates."""
    q, r = np.linalg.qr(d["X"])
    estimate = np.linalg.solve(r, q.T @ d["y"])
    rms = np.sqrt(np.mean((d["y"] - d["X"] @ estimate) ** 2))
    z, log_ratio = sample("z", flat(shape=(d["K"],))), sample("standard_log_sigma", flat()) / np.sqrt(2 * d["N"])
    beta, sigma = deterministic("beta", estimate + rms * np.linalg.inv(r) @ z), deterministic("sigma", rms * jnp.exp(log_ratio))
    factor("intercept_prior", score_prior(beta[0], d["intercept_df"], d["intercept_location"], d["intercept_scale"]))
    factor("slope_prior", score_prior(beta[1:], 0, d["slope_location"], d["slope_scale"]))
    factor("sigma_prior", score_prior(sigma, d["sigma_df"], 0, d["sigma_scale"]))
    factor("y", (1 - d["N"]) * log_ratio - 0.5 * (d["N"] + z @ z) * jnp.exp(-2 * log_ratio))


def garch11(d):
    mu = sample("mu", flat())
    alpha0 = sample("alpha0", flat(constraints.positive))
    alpha1 = sample("alpha1", dist.Uniform())
    beta1 = deterministic("beta1", sample("share", dist.Uniform()) * (1 - alpha1))
    factor("jacobian", jnp.log1p(-alpha1))
    shocks = alpha0 + alpha1 * (d["y"] - mu) ** 2
    _, variance = lax.scan(lambda last, shock: (shock + beta1 * last, last), d["sigma1"] ** 2, shocks)
    sample("y", dist.Normal(mu, jnp.sqrt(variance)), obs=d["y"])


def forward(emission, move):
    ahead, _ = lax.scan(lambda now, seen: (logsumexp((now + seen)[:, None] + move, axis=0), None), jnp.zeros(2), emission)
    factor("y", logsumexp(ahead))


def hmm_example(d):
    move = jnp.log(jnp.stack([sample(name, dist.Dirichlet(np.ones(2))) for name in ("theta1", "theta2")]))
    mu = sample("mu", flat(constraints.positive_ordered_vector, (2,)))
    factor("prior", dist.Normal(np.array([3.0, 10.0])).log_prob(mu).sum())
    emission = dist.Normal(mu).log_prob(d["y"][:, None])
    forward(emission, move)


def eight_schools(d):
    offsets = sample("offsets", dist.Normal().expand(d["y"].shape))
    theta = deterministic("theta", sample("mu", dist.Normal(0, 5)) + sample("tau", dist.HalfCauchy(5)) * offsets)
    sample("y", dist.Normal(theta, d["sigma"]), obs=d["y"])


def low_dim_gauss_mix(d):
    mu = sample("mu", flat(constraints.ordered_vector, (2,)))
    factor("prior", dist.Normal(0, 2).log_prob(mu).sum())
    sigma = sample("sigma", dist.HalfNormal(2).expand((2,)))
    theta = sample("theta", dist.Beta(5, 5))
    first, second = (dist.Normal(mu[i], sigma[i]).log_prob(d["y"]) for i in (0, 1))
    factor("y", jnp.logaddexp(jnp.log(theta) + first, jnp.log1p(-theta) + second).sum())


def squared_exponential(x, alpha, rho):
    return alpha**2 * jnp.exp(-0.5 * ((x[:, None] - x) / rho) ** 2)


def gp_pois_regr(d):
    kernel = squared_exponential(d["x"], sample("alpha", dist.HalfNormal(2)), sample("rho", dist.Gamma(25, 4)))
    white = sample("white", dist.Normal().expand(d["x"].shape))
    f = deterministic("f", jnp.linalg.cholesky(kernel + 1e-10 * np.eye(len(d["x"]))) @ white)
    sample("k", dist.Poisson(jnp.exp(f)), obs=d["k"])


def grouped_logistic(d):
    a = sample("a", dist.Normal(sample("mu", dist.Normal(0, 2)), sample("tau", dist.HalfNormal(1))).expand((int(d["G"]),)))
    beta = sample("beta", dist.Normal(0, 2).expand((d["X"].shape[1],)))
    sample("y", dist.Bernoulli(logits=a[d["group"] - 1] + d["X"] @ beta), obs=d["y"])


def arma11(d):
    mu, phi, theta = (sample(name, dist.Normal(0, sd)) for name, sd in (("mu", 10), ("phi", 2), ("theta", 2)))
    _, forecast = lax.scan(lambda last, y: (mu + phi * y + theta * (y - last), last), mu + phi * mu, d["y"])
    sample("y", dist.Normal(forecast, sample("sigma", dist.HalfCauchy(2.5))), obs=d["y"])


def hmm_drive_0(d):
    move = jnp.log(jnp.stack([sample(f"theta{i + 1}", dist.Dirichlet(d["alpha"][i].astype(float))) for i in (0, 1)]))
    phi, rate = (sample(name, flat(constraints.positive_ordered_vector, (2,))) for name in ("phi", "lambda"))
    factor("prior", dist.Normal(np.array([0.0, 3.0])).log_prob(jnp.stack([phi, rate])).sum())
    forward(dist.Exponential(phi).log_prob(d["u"][:, None]) + dist.Exponential(rate).log_prob(d["v"][:, None]), move)


def gp_regr(d):
    kernel = squared_exponential(d["x"], sample("alpha", dist.HalfNormal(2)), sample("rho", dist.Gamma(25, 4)))
    covariance = kernel + sample("sigma", dist.HalfNormal(1)) * np.eye(len(d["x"]))
    sample("y", dist.MultivariateNormal(np.zeros(len(d["x"])), covariance), obs=d["y"])
