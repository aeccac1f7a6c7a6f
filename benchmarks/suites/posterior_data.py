"""The data of the suite `posteriors`: preparations of posteriordb's data sets, and simulations."""
import json
import zipfile
from pathlib import Path

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import expit

Data = dict[str, np.ndarray | float]


def read_zipped_json(path: Path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(archive.namelist()[0]))


def read_data_set(checkout: Path, name: str) -> Data:
    """A data set of a posteriordb checkout."""
    stored = read_zipped_json(checkout / "posterior_database" / "data" / "data" / f"{name}.json.zip")
    return {key: np.array(value) if isinstance(value, list) else value for key, value in stored.items()}


def add_design(data: Data, *columns: np.ndarray) -> Data:
    design = np.column_stack([np.ones(len(columns[0])), *columns])
    return data | {"X": design, "K": design.shape[1]}


def prepare_election(data: Data) -> Data:
    return add_design(data, data["black"], data["female"], data["black"] * data["female"], data["v_prev_full"])


def prepare_wells(data: Data) -> Data:
    a, b, c = (column - column.mean() for column in (data["dist"] / 100, data["arsenic"], data["educ"] / 4))
    return add_design(data | {"y": data["switched"]}, a, b, c, a * b, a * c, b * c)


def prepare_level(data: Data) -> Data:
    months = np.eye(12)[np.arange(data["n"]) % 12].T[1:]
    return add_design(data, data["x"], data["w"], *months)


def simulate_volatility(rng: np.random.Generator, step_count: int = 1000) -> Data:
    h = np.zeros(step_count)
    for t in range(1, step_count):
        h[t] = 0.95 * h[t - 1] + 0.25 * rng.standard_normal()
    return {"T": step_count, "y": np.exp((h - 1) / 2) * rng.standard_normal(step_count)}


def simulate_negbin(rng: np.random.Generator, row_count: int = 10_000) -> Data:
    data = add_design({"N": row_count}, *rng.standard_normal((19, row_count)))
    return data | {"y": rng.negative_binomial(3, 3 / (3 + np.exp(1 + data["X"] @ rng.normal(0, 0.2, 20))))}


def simulate_gp(rng: np.random.Generator, point_count: int = 200) -> Data:
    x = rng.uniform(-10, 10, point_count)
    return {"N": point_count, "x": x, "y": np.sin(x) + 0.3 * rng.standard_normal(point_count)}


def simulate_slopes(rng: np.random.Generator, row_count: int = 3000, group_count: int = 100) -> Data:
    """Group sizes are log-normal, so that the data determines the effects of some groups and the prior those of others."""
    shares = rng.lognormal(0, 1.2, group_count)
    group = rng.choice(group_count, row_count, p=shares / shares.sum())
    data = add_design({"N": row_count, "J": group_count, "group": group + 1}, *rng.standard_normal((2, row_count)))
    sds, correlation = np.array([1, 0.6, 0.3]), np.array([[1, 0.5, -0.3], [0.5, 1, 0], [-0.3, 0, 1]])
    beta = rng.multivariate_normal([-0.5, 0.8, 0.3], correlation * np.outer(sds, sds), group_count, method="cholesky")
    return data | {"y": rng.binomial(1, 1 / (1 + np.exp(-np.sum(data["X"] * beta[group], axis=1))))}


def simulate_gp_counts(rng: np.random.Generator, point_count: int = 100) -> Data:
    x = np.sort(rng.uniform(-10, 10, point_count))
    covariance = np.exp(-0.5 * (np.subtract.outer(x, x) / 1.5) ** 2) + 1e-6 * np.eye(point_count)
    f = np.linalg.cholesky(covariance) @ rng.standard_normal(point_count)
    return {"N": point_count, "x": x, "y": rng.poisson(np.exp(1.5 + f))}


def simulate_frailty(rng: np.random.Generator, row_count: int = 2000, centre_count: int = 80) -> Data:
    shares = rng.lognormal(0, 1, centre_count)
    centre = rng.choice(centre_count, row_count, p=shares / shares.sum())
    data = add_design({"N": row_count, "J": centre_count, "centre": centre + 1}, *rng.standard_normal((3, row_count)))
    lifetime = np.exp(data["X"] @ [1, 0.4, -0.3, 0] + rng.normal(0, 0.4, centre_count)[centre]) * rng.weibull(1.5, row_count)
    limit = rng.uniform(1, 6, row_count)
    return data | {"time": np.minimum(lifetime, limit), "censored": (lifetime > limit).astype(int)}


def simulate_ratings(rng: np.random.Generator, row_count: int = 2000, item_count: int = 200, rater_count: int = 15) -> Data:
    item, rater = rng.integers(item_count, size=row_count), rng.integers(rater_count, size=row_count)
    score = rng.normal(0, 1.2, item_count)[item] + rng.normal(0, 0.5, rater_count)[rater] + rng.logistic(size=row_count)
    sizes = {"N": row_count, "I": item_count, "R": rater_count, "C": 5}
    return sizes | {"item": item + 1, "rater": rater + 1, "y": np.digitize(score, [-2, -0.7, 0.5, 2]) + 1}


def simulate_dynamic(rng: np.random.Generator, step_count: int = 300) -> Data:
    data = add_design({"T": step_count}, *rng.standard_normal((2, step_count)))
    coefficients = [1, 0.5, -0.5] + np.cumsum(rng.normal(0, [0.1, 0.05, 0.01], (step_count, 3)), axis=0)
    return data | {"y": np.sum(data["X"] * coefficients, axis=1) + rng.normal(0, 0.5, step_count)}


def simulate_irt(rng: np.random.Generator, person_count: int = 300, item_count: int = 20) -> Data:
    logit = np.outer(rng.standard_normal(person_count), rng.lognormal(0, 0.4, item_count)) + rng.standard_normal(item_count)
    return {"P": person_count, "I": item_count, "y": rng.binomial(1, expit(logit))}


def simulate_softmax(rng: np.random.Generator, row_count: int = 2000, class_count: int = 5) -> Data:
    data = add_design({"N": row_count, "C": class_count}, *rng.standard_normal((9, row_count)))
    utility = data["X"] @ rng.normal(0, 0.5, (data["K"], class_count)) + rng.gumbel(size=(row_count, class_count))
    return data | {"y": utility.argmax(axis=1) + 1}


def simulate_spline(rng: np.random.Generator, row_count: int = 1000, basis_count: int = 25) -> Data:
    x = rng.uniform(0, 1, row_count)
    knots = (np.arange(basis_count + 4) - 3) / (basis_count - 3)
    y = np.sin(12 * x) / (1 + 2 * x) + 0.3 * rng.standard_t(4, row_count)
    return {"N": row_count, "K": basis_count, "basis": BSpline.design_matrix(x, knots, 3).toarray(), "y": y}


def simulate_zero_inflated(rng: np.random.Generator, row_count: int = 3000, site_count: int = 150) -> Data:
    site = rng.integers(site_count, size=row_count)
    data = add_design({"N": row_count, "J": site_count, "site": site + 1}, *rng.standard_normal((4, row_count)))
    rate = np.exp(data["X"] @ [0.5, 0.4, -0.3, 0.2, 0] + rng.normal(0, 0.3, site_count)[site])
    return data | {"y": rng.poisson(rate) * rng.binomial(1, 0.7, row_count)}


def simulate_vector_autoregression(rng: np.random.Generator, step_count: int = 400, series_count: int = 6) -> Data:
    transition = 0.5 * np.eye(series_count) + rng.normal(0, 0.1, (series_count, series_count))
    y = 0.5 * (rng.standard_normal((step_count, series_count)) + 0.7 * rng.standard_normal((step_count, 1)))
    for t in range(1, step_count):
        y[t] += transition @ y[t - 1]
    return {"T": step_count, "K": series_count, "y": y}


def simulate_pharmacokinetics(rng: np.random.Generator, subject_count: int = 40) -> Data:
    time, prior_mean = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24]), np.array([-2.5, 0.3, -0.7])
    elimination, excess, volume = np.exp(rng.normal(prior_mean, [0.3, 0.5, 0.2], (subject_count, 3))).T[..., None]
    mean = (1 + elimination / excess) / volume * np.exp(-elimination * time) * -np.expm1(-excess * time)
    concentration = mean * rng.lognormal(0, 0.15, mean.shape)
    return {"J": subject_count, "T": len(time), "time": time, "prior_mean": prior_mean, "concentration": concentration}


def simulate_beta_regression(rng: np.random.Generator, row_count: int = 2000) -> Data:
    data = add_design({"N": row_count}, *rng.standard_normal((4, row_count)))
    mean, concentration = expit(data["X"] @ [-0.3, 0.5, -0.4, 0.2, 0]), np.exp(data["X"] @ [2.5, 0.3, 0, -0.2, 0])
    return data | {"y": rng.beta(mean * concentration, (1 - mean) * concentration)}


def simulate_tobit(rng: np.random.Generator, row_count: int = 3000) -> Data:
    data = add_design({"N": row_count}, *rng.standard_normal((7, row_count)))
    return data | {"y": np.maximum(0, 0.5 + data["X"] @ rng.normal(0, 0.4, data["K"]) + rng.standard_normal(row_count))}


def simulate_occupancy(rng: np.random.Generator, site_count: int = 400, visit_count: int = 5) -> Data:
    data = add_design({"N": site_count, "V": visit_count}, *rng.standard_normal((3, site_count)))
    occupied, effort = rng.binomial(1, expit(data["X"] @ [0.2, 1, -0.6, 0])), rng.standard_normal((site_count, visit_count))
    return data | {"effort": effort, "y": rng.binomial(1, occupied[:, None] * expit(-0.7 + 0.8 * effort))}


def simulate_football(rng: np.random.Generator, team_count: int = 20, season_count: int = 2) -> Data:
    home, away = np.tile(np.nonzero(1 - np.eye(team_count)), season_count)
    scorer, opponent = np.concatenate([home, away]), np.concatenate([away, home])
    data = add_design({"N": len(scorer), "J": team_count, "scorer": scorer + 1, "opponent": opponent + 1}, np.repeat([1, 0], len(home)))
    log_rate = data["X"] @ [0.1, 0.25] + rng.normal(0, 0.3, team_count)[scorer] - rng.normal(0, 0.2, team_count)[opponent]
    return data | {"y": rng.poisson(np.exp(log_rate))}


def simulate_measurement_error(rng: np.random.Generator, row_count: int = 500) -> Data:
    exposure = rng.normal(0.5, 1, row_count)
    return {"N": row_count, "w": rng.normal(exposure[:, None], 0.6, (row_count, 2)), "y": rng.binomial(1, expit(exposure - 1))}


def simulate_count_series(rng: np.random.Generator, step_count: int = 400) -> Data:
    angle, state = 2 * np.pi * np.arange(step_count) / 52, np.zeros(step_count)
    for t in range(1, step_count):
        state[t] = 0.8 * state[t - 1] + 0.2 * rng.standard_normal()
    data = add_design({"T": step_count}, np.sin(angle), np.cos(angle))
    return data | {"y": rng.poisson(np.exp(data["X"] @ [1.5, 0.5, 0.3] + state))}


def simulate_gfa(rng: np.random.Generator, row_count: int, widths: tuple[int, int], group_count: int) -> Data:
    """Two views with a shared factor and a private one each. Intercepts, noise and factor scales vary by group."""
    group = np.arange(row_count) % group_count
    z = rng.standard_normal((row_count, 3)) * rng.lognormal(0, 0.3, (group_count, 3))[group]
    data = {"N": row_count, "K": 3, "G": group_count, "group": group + 1}
    for view, width, active in zip("ab", widths, ([1, 1, 0], [1, 0, 1])):
        mean, sd = rng.standard_normal((group_count, width)), rng.uniform(0.7, 1.4, (group_count, width))
        signal = z @ (rng.standard_normal((width, 3)) * active).T
        data |= {f"P_{view}": width, view: signal + mean[group] + sd[group] * rng.standard_normal((row_count, width))}
    return data
