"""The Gaussian regressions of posteriordb as data for one program, stan/regression.stan or its NumPyro twin: a design and priors."""
from typing import Callable

import numpy as np

from posterior_data import Data, add_design

# See the Stan program for their meaning. The "intercept" is the first coefficient, and the "slopes" are the others.
FLAT_PRIORS = dict.fromkeys(["intercept_df", "intercept_location", "intercept_scale", "slope_location", "slope_scale", "sigma_df", "sigma_scale"], 0)


def create_data(y: np.ndarray, columns: list[np.ndarray], **priors: float) -> Data:
    return add_design({"N": len(y), "y": y} | FLAT_PRIORS | priors, *columns)


def prepare_autoregression(d: Data) -> Data:
    y, order = d["y"], d["K"]
    lags = [y[order - lag : -lag] for lag in range(1, order + 1)]
    return create_data(y[order:], lags, intercept_scale=10, slope_scale=10, sigma_df=1, sigma_scale=2.5)


def prepare_diamonds(d: Data) -> Data:
    x = d["X"][:, 1:] - d["X"][:, 1:].mean(axis=0)
    return create_data(d["Y"], list(x.T), intercept_df=3, intercept_location=8, intercept_scale=10, slope_scale=1, sigma_df=3, sigma_scale=10)


def prepare_temperatures(d: Data) -> Data:
    priors = {"intercept_location": d["pmualpha"], "intercept_scale": d["psalpha"], "slope_location": d["pmubeta"], "slope_scale": d["psbeta"]}
    return create_data(d["y"], [d["x"]], **priors)


def prepare_mesquite(d: Data) -> Data:
    area = d["diam1"] * d["diam2"]
    sizes = np.log([area * d["canopy_height"], area, d["diam1"] / d["diam2"], d["total_height"], d["density"]])
    return create_data(np.log(d["weight"]), [*sizes, d["group"]])


def prepare_party_identification(d: Data) -> Data:
    ages = [d["age_discrete"] == level for level in (2, 3, 4)]
    return create_data(d["partyid7"], [d["real_ideo"], d["race_adj"], *ages, d["educ1"], d["gender"], d["income"]])


DATA_BY_MODEL: dict[str, Callable[[Data], Data]] = {
    "arK": prepare_autoregression,
    "diamonds": prepare_diamonds,
    "earn_height": lambda d: create_data(d["earn"], [d["height"]]),
    "logearn_interaction": lambda d: create_data(np.log(d["earn"]), [d["height"], d["male"], d["height"] * d["male"]]),
    "kidscore_interaction": lambda d: create_data(d["kid_score"], [d["mom_hs"], d["mom_iq"], d["mom_hs"] * d["mom_iq"]], sigma_df=1, sigma_scale=2.5),
    "kidscore_mom_work": lambda d: create_data(d["kid_score"], [d["mom_work"] == level for level in (2, 3, 4)]),
    "kilpisjarvi": prepare_temperatures,
    "logmesquite_logvas": prepare_mesquite,
    "nes": prepare_party_identification,
    "blr": lambda d: FLAT_PRIORS | {"N": d["N"], "K": d["D"], "X": d["X"], "y": d["y"], "intercept_scale": 10, "slope_scale": 10, "sigma_scale": 10},
}


def rename_parameters(names: list[str]) -> list[str]:
    """The program's name for each parameter of the reference draws, where an intercept may have a name of its own."""
    coefficients = sorted((name for name in names if name != "sigma"), key=lambda name: name not in ("alpha", "Intercept"))
    return [name if name == "sigma" else f"beta[{coefficients.index(name) + 1}]" for name in names]
