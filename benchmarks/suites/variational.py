"""GFA and VB-CCA: speed beside CCAGFA, cca_zoo and mofapy2, and the quality of what they find.

The cases on real data read the folder that MULTIVIEW_DATA names: a folder for each data set, with a CSV file for each view.
"""
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import f_oneway
from sklearn.decomposition import FactorAnalysis

import harness
import variational_fits as fits
import workloads
from variational_fits import Fit, Views

SEEDS = range(10)
PLANTED = Counter({("view0", "view1", "view2"): 3, ("view0",): 2, ("view1",): 2, ("view2",): 2})
WARM_REPEATS = {"nci60": 2, "cll": 6, "scmt": 2, "gfa-wide-missing": 4}
# Near the stopping rule of mofapy2, which is a gain of 5e-6 of its first ELBO.
LOOSE_TOLERANCE = "1e-5"
REAL = {
    "nutrimouse": ["gene", "lipid"],
    "breast-tcga/train": ["mrna", "mirna", "protein"],
    "mfeat": ["fou", "fac", "kar", "pix", "zer", "mor"],
    "cll": ["drugs", "mutations"],
    "scmt": ["rna", "met_cpg_islands", "met_enhancers", "met_promoters"],
}


def hidden(views: Views, share: float, seed: int = 0) -> Views:
    rng = np.random.default_rng([seed, 1])
    return [np.where(rng.random(view.shape) < share, np.nan, view) for view in views]


def finds_planted(fit: Fit) -> bool:
    return fit.converged and Counter(map(tuple, fit.active)) == PLANTED


def real(name: str) -> Views | None:
    folder = harness.supplied("MULTIVIEW_DATA", name)
    if folder is None:
        return None
    tables = [pd.read_csv(folder / name / f"{view}.csv", index_col=0) for view in REAL[name]]
    ids = pd.concat(tables, axis=1).index
    return [table.reindex(ids).to_numpy(float) for table in tables]


def compare(case: str, peer: str, theirs: Fit | None, ours: Fit, correct: bool, **figures: object) -> None:
    if theirs is None:
        return
    for cold, peer_seconds, our_seconds in (False, theirs.warm, ours.warm), (True, theirs.seconds[0], ours.seconds[0]):
        harness.report(
            case, peer, peer_seconds / our_seconds, cold=cold, correct=correct,
            ours_seconds=our_seconds, peer_seconds=peer_seconds, ours_factors=ours.factors, peer_factors=theirs.factors, **figures,
        )


def fit_papers_model(views: Views, k: int, repeats: int) -> Fit:
    """The model of CCAGFA and cca_zoo: one noise precision per view, and centred rows taken as independent."""
    return fits.ours([fits.job("gfa", [view - view.mean(axis=0) for view in views], k, repeats=repeats, noise="per-view", center="false")])[0]


def gfa(workload: str) -> None:
    views = workloads.generate(workload)
    papers = fit_papers_model(views, 20, 60)
    if r := fits.ccagfa(views, 20, 5):
        compare(workload, "CCAGFA", r, papers, finds_planted(papers) and papers.elbo >= r.elbo - 1, elbo_gain=papers.elbo - r.elbo)
    compare(workload, "cca_zoo", fits.cca_zoo("GFA", views, 20), papers, finds_planted(papers))
    [ours] = fits.ours([fits.job("gfa", views, 20, repeats=60)])
    compare(workload, "mofapy2", fits.mofapy2(views, 20), ours, finds_planted(ours))


def gfa_with_gaps(workload: str) -> None:
    views = hidden(workloads.generate(workload), 0.3)
    [ours] = fits.ours([fits.job("gfa", views, 20, repeats=10)])
    compare(f"{workload}-missing", "mofapy2", fits.mofapy2(views, 20), ours, finds_planted(ours))


def vbcca() -> None:
    views = workloads.generate("vbcca")
    joined = np.hstack(views)
    best = FactorAnalysis(4, svd_method="lapack", tol=1e-6).fit(joined).score(joined)
    theirs = fits.cca_zoo("VariationalBayesCCA", views, 10)
    for case, engine in ("vbcca", "mean-field"), ("vbcca-svi", "svi"):
        [ours] = fits.ours([fits.job("vbcca", views, 10, repeats=30, engine=engine)])
        correct = ours.converged and ours.factors == 4 and abs(ours.log_likelihood - best) < 0.05
        compare(case, "cca_zoo", theirs, ours, correct, log_likelihood_below_maximum=best - ours.log_likelihood)


def tally(case: str, passed: list[bool]) -> None:
    harness.report(case, "truth", float(np.mean(passed)), cold=False, correct=all(passed), trials=len(passed))


def recovery(workload: str) -> None:
    """The share of ten data sets in which exactly the planted factors are found, each in its own views."""
    forms = {
        "plain": lambda views, seed: views,
        "hidden": lambda views, seed: hidden(views, 0.3, seed),
        "times-1e-4": lambda views, seed: [view * 1e-4 for view in views],
        "times-1e4": lambda views, seed: [view * 1e4 for view in views],
    }
    for name, form in forms.items():
        found = fits.ours([fits.job("gfa", form(workloads.generate(workload, seed), seed), 20) for seed in SEEDS])
        tally(f"recovery-{workload}-{name}", [finds_planted(fit) for fit in found])


def recovery_small() -> None:
    """Fifty rows of 2 to 6 views with 4 to 8 features, and two clear factors; then the rank of ten `vbcca` data sets."""
    jobs = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        z = rng.standard_normal((50, 2))
        widths = rng.integers(4, 9, size=2 + seed % 5)
        jobs.append(fits.job("gfa", [z @ rng.standard_normal((2, width)) + 0.5 * rng.standard_normal((50, width)) for width in widths], 5))
    tally("recovery-small", [fit.factors >= 2 for fit in fits.ours(jobs)])
    tally("recovery-vbcca", [fit.factors == 4 for fit in fits.ours([fits.job("vbcca", workloads.generate("vbcca", seed), 10) for seed in SEEDS])])


def elbo() -> None:
    """One default fit against the median of five starts of CCAGFA, on real data."""
    for name, k in ("nutrimouse", 10), ("breast-tcga/train", 20):
        if (views := real(name)) and (theirs := fits.ccagfa(views, k, 5)):
            ours = fit_papers_model(views, k, 20)
            compare(f"elbo-{name}", "CCAGFA", theirs, ours, ours.elbo >= theirs.elbo - 1, elbo_gain=ours.elbo - theirs.elbo)


def compute_relative_errors(views: Views, given: Views, means: Views) -> np.ndarray:
    """Each view's squared error on the cells that `given` hides, relative to that of its column means."""
    def squared(v: int, guess: np.ndarray) -> float:
        return np.nanmean(np.where(np.isnan(given[v]), (views[v] - guess) ** 2, np.nan))
    return np.array([squared(v, means[v]) / squared(v, np.nanmean(given[v], axis=0)) for v in range(len(views))])


@dataclass(frozen=True)
class Study:
    """Views of which `given` hides some known cells, and each side's options for them."""
    views: Views
    given: Views
    k: int | None
    options: dict[str, str]
    peer_options: dict[str, object]


def load_study(name: str) -> Study | None:
    """A tenth of the known cells of real data is hidden, and 30% of `gfa-wide`."""
    if name == "gfa-wide-missing":
        views = workloads.generate("gfa-wide")
        return Study(views, hidden(views, 0.3), 20, {}, {"k": 20})
    if name == "nci60":
        return load_nci60()
    views = real(name)
    if views is None:
        return None
    if name == "mfeat":  # Its features have unlike units, so both sides get them standardised.
        views = [(view - view.mean(axis=0)) / view.std(axis=0) for view in views]
    likelihoods = ["bernoulli" if np.isin(view[~np.isnan(view)], [0, 1]).all() else "gaussian" for view in views]
    named = ",".join(f"view{v}={likelihood}" for v, likelihood in enumerate(likelihoods))
    # On scmt its Bernoulli likelihood ends in NaN, so it takes the views as Gaussian there.
    peer_options = {"drop": 0.001} if name == "scmt" else {"drop": None, "likelihoods": likelihoods}
    return Study(views, hidden(views, 0.1), 20, {"likelihood": named}, {"k": 20} | peer_options)


def read_nci60_tables() -> list[pd.DataFrame] | None:
    """The three views and then the labels, with the same rows."""
    directory = harness.supplied("MULTIVIEW_DATA", "nci60")
    if directory is None:
        return None
    tables = [pd.read_csv(directory / "nci60" / f"{view}.csv", index_col=0).T for view in ("rna", "protein", "metabolite")]
    ids = pd.concat(tables, axis=1).index
    return [table.reindex(ids) for table in [*tables, pd.read_csv(directory / "nci60" / "labels.csv", index_col=0)]]


def load_nci60() -> Study | None:
    tables = read_nci60_tables()
    if tables is None:
        return None
    views = [table.to_numpy(float) for table in tables[:-1]]
    given = hidden(views, 0.1)
    usable = [(~np.isnan(view)).sum(axis=0) >= 2 for view in given]
    views, given = ([view[:, columns] for view, columns in zip(each, usable)] for each in (views, given))
    return Study(views, given, None, {}, {"k": 15, "drop": None})


def imputation(name: str) -> None:
    """The error on the hidden cells."""
    study = load_study(name)
    if study is None:
        return
    views, given = study.views, study.given
    [ours] = fits.ours([fits.job("gfa", given, study.k, impute=True, **study.options)])
    for peer, spike_and_slab in ("mofapy2", True), ("mofapy2-ard-only", False):
        if theirs := fits.mofapy2(given, spike_and_slab=spike_and_slab, repeats=1, **study.peer_options):
            mine, other = (compute_relative_errors(views, given, fit.means) for fit in (ours, theirs))
            harness.report(
                f"imputation-{name}", peer, float(other.mean() / mine.mean()), cold=True, correct=ours.converged and mine.mean() <= other.mean(),
                ours_errors=mine.round(3).tolist(), peer_errors=other.round(3).tolist(), ours_seconds=ours.seconds[0], peer_seconds=theirs.seconds[0],
            )


def nci60() -> None:
    """GFA with no option: its R^2 on a hidden tenth of the known cells, and how many of its factors follow the tissue of origin."""
    study = load_nci60()
    if study is None:
        return
    views, given = study.views, study.given
    [ours] = fits.ours([fits.job("gfa", given, study.k, impute=True)])
    tissues = read_nci60_tables()[-1].iloc[:, 0].to_numpy()
    p_values = f_oneway(*(np.array(ours.scores)[tissues == tissue] for tissue in pd.unique(tissues))).pvalue
    tissue_factors = int((p_values < 0.01 / ours.factors).sum())
    for peer, spike_and_slab in ("mofapy2", True), ("mofapy2-ard-only", False):
        if theirs := fits.mofapy2(given, spike_and_slab=spike_and_slab, repeats=1, **study.peer_options):
            mine, other = (1 - compute_relative_errors(views, given, fit.means) for fit in (ours, theirs))
            harness.report(
                "nci60", peer, float(mine.mean() / other.mean()), cold=True, correct=ours.converged and tissue_factors >= 2 and all(mine >= other - 0.01),
                ours_r2=mine.round(3).tolist(), peer_r2=other.round(3).tolist(), ours_factors=ours.factors, tissue_factors=tissue_factors,
                ours_seconds=ours.seconds[0], peer_seconds=theirs.seconds[0],
            )


def compare_speed(name: str) -> None:
    """The time of a fit with missing cells, warm, warm at a loose tolerance, and from the command. It must impute no worse."""
    study = load_study(name)
    theirs = study and fits.mofapy2(study.given, repeats=1, **study.peer_options)
    if not theirs:
        return
    peer_error = compute_relative_errors(study.views, study.given, theirs.means).mean()

    def report_ratio(suffix: str, fit: Fit, our_seconds: float, peer_seconds: float, cold: bool) -> None:
        error = compute_relative_errors(study.views, study.given, fit.means).mean()
        harness.report(
            f"speed-{name}{suffix}", "mofapy2-ard-only", peer_seconds / our_seconds, cold=cold, correct=fit.converged and error <= peer_error,
            ours_seconds=our_seconds, peer_seconds=peer_seconds, ours_error=error, peer_error=peer_error, ours_factors=fit.factors,
        )

    ours, loose = fits.ours([
        fits.job("gfa", study.given, study.k, repeats=WARM_REPEATS[name], impute=True, tol=tolerance, **study.options) for tolerance in (None, LOOSE_TOLERANCE)
    ])
    report_ratio("", ours, ours.warm, theirs.warm, cold=False)
    report_ratio("-loose", loose, loose.warm, theirs.warm, cold=False)
    files = fits.write_csv_files(study.given)
    report_ratio("-command", ours, fits.time_our_command(files, study.k, **study.options), fits.time_mofapy2_script(files, **study.peer_options), cold=True)


def measure_missing_cost() -> None:
    """The warm time of nci60 with its missing cells, over that with its column means in their place."""
    if study := load_nci60():
        filled = [np.where(np.isnan(view), np.nanmean(view, axis=0), view) for view in study.views]
        complete, missing = fits.ours([fits.job("gfa", views, study.k, repeats=2) for views in (filled, study.given)])
        harness.report(
            "missing-cost", "complete-table", complete.warm / missing.warm, cold=False, correct=complete.converged and missing.converged,
            missing_seconds=missing.warm, complete_seconds=complete.warm,
        )


def coverage() -> None:
    """The share of hidden cells that lie within the 90% predictive interval."""
    for workload in "small", "gfa", "gfa-wide":
        truths = [workloads.generate(workload, seed) for seed in (SEEDS if workload == "small" else [0])]
        givens = [hidden(views, 0.1, seed) for seed, views in enumerate(truths)]
        inside = [
            (abs(view - mean) < 1.6449 * sd)[np.isnan(incomplete)]
            for views, given, fit in zip(truths, givens, fits.ours([fits.job("gfa", given, 12, impute=True) for given in givens]))
            for view, incomplete, mean, sd in zip(views, given, fit.means, fit.sds)
        ]
        covered = float(np.concatenate(inside).mean())
        harness.report(f"coverage-{workload}", "nominal", covered / 0.9, cold=False, correct=0.87 <= covered <= 0.93, covered=covered)


def memory() -> None:
    """Fits that must finish within a heap."""
    workloads.WORKLOADS["omics"] = (700, (60_000, 15_000, 3_000), 3, 2)
    for workload, gaps, heap in ("gfa-wide", 0, "512m"), ("gfa-wide", 0.3, "512m"), ("omics", 0.3, "3g"):
        [ours] = fits.ours([fits.job("gfa", hidden(workloads.generate(workload), gaps), 20)], [f"-Xmx{heap}"])
        harness.report(f"memory-{workload}", "heap", 1.0, cold=True, correct=finds_planted(ours), heap=heap, missing=gaps, ours_seconds=ours.seconds[0])


if __name__ == "__main__":
    harness.main(
        {name: partial(gfa, name) for name in ("gfa", "gfa-wide")}
        | {f"{name}-missing": partial(gfa_with_gaps, name) for name in ("gfa", "gfa-wide")}
        | {f"recovery-{name}": partial(recovery, name) for name in ("gfa", "gfa-wide")}
        | {f"imputation-{name}": partial(imputation, name) for name in ("mfeat", "cll", "scmt")}
        | {f"speed-{name}": partial(compare_speed, name) for name in WARM_REPEATS}
        | {"missing-cost": measure_missing_cost}
        | {"vbcca": vbcca, "recovery-small": recovery_small, "elbo": elbo, "nci60": nci60, "coverage": coverage, "memory": memory}
    )
