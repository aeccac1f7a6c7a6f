"""An analyst's script for the jobs of the workflow suite: CSV files in, tables out.

    workflow_script.py cca|grid|gfa CHECKOUT OUT VIEW...
"""
import contextlib
import importlib.metadata
import io
import json
import sys
import time
from pathlib import Path

import numpy as np

RIDGES = [float(f"{c:.3g}") for c in np.geomspace(1e-4, 0.9, 20)]


def cca(views):
    from cca_zoo.linear import CCA
    return _linear(CCA(n_components=2).fit(views), views)


def grid(views):
    from cca_zoo.linear import RidgeCCA
    from cca_zoo.model_selection import GridSearchCV
    start = time.perf_counter()
    search = GridSearchCV(RidgeCCA(n_components=2), {"shrinkage": RIDGES}, cv=5).fit(views)
    seconds = time.perf_counter() - start
    weights, scores, summary = _linear(search.best_estimator_, views)
    return weights, scores, summary | {"held_out": search.best_score_, "search_seconds": seconds}


def _linear(model, views):
    from cca_zoo.metrics import pairwise_correlations
    scores = model.transform(views)
    return model.weights_, scores, {"correlations": pairwise_correlations(scores)[0, 1].tolist()}


def gfa(views):
    """mofapy2's fast mode without spike and slab, checking the ELBO at every step, which is its quickest and nearest to GFA."""
    from mofapy2.run.entry_point import entry_point
    entry = entry_point()
    entry.set_data_matrix([[view.copy()] for view in views], likelihoods=["gaussian"] * len(views))
    entry.set_model_options(factors=20, spikeslab_weights=False, ard_weights=True)
    entry.set_train_options(convergence_mode="fast", freqELBO=1, dropR2=0.001, seed=1, quiet=True)
    entry.build()
    entry.run()
    scores = entry.model.nodes["Z"].getExpectation()
    return entry.model.nodes["W"].getExpectation(), [scores] * len(views), {"components": scores.shape[1]}


def main(job, checkout, out, *files):
    import pandas as pd
    sys.path.insert(0, checkout)
    # A checkout is not installed, so it has no version to read.
    version = importlib.metadata.version
    importlib.metadata.version = lambda name: "0" if name in ("cca_zoo", "mofapy2") else version(name)

    tables = [pd.read_csv(file, index_col=0) for file in files]
    tables = [table.loc[tables[0].index] for table in tables]
    views = [table.to_numpy() for table in tables]
    with contextlib.redirect_stdout(io.StringIO()):
        weights, scores, summary = {"cca": cca, "grid": grid, "gfa": gfa}[job](views)
    Path(out).mkdir(exist_ok=True)
    for file, table, x, w, z in zip(files, tables, views, weights, scores):
        loadings = (x - x.mean(axis=0)).T @ (z - z.mean(axis=0)) / len(x) / np.outer(x.std(axis=0), z.std(axis=0))
        for name, values, labels in (("weights", w, table.columns), ("loadings", loadings, table.columns), ("scores", z, table.index)):
            pd.DataFrame(values, labels).to_csv(Path(out) / f"{name}_{Path(file).stem}.csv")
    (Path(out) / "summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(*sys.argv[1:])
