"""Reading each format beside its own Python library, with a 2 GB heap on our side. The peer's imports are not timed."""
import math
import timeit
from functools import partial
from pathlib import Path
from typing import Any, Callable

import anndata
import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse

import harness

JAVA_OPTIONS = ["-Xmx2g", "-XX:+UseSerialGC", "-XX:NewRatio=8"]


def simulate_counts(row_count: int) -> sparse.csr_matrix:
    """Returns 5,000 columns, with one nonzero count in every ten."""
    random = np.random.default_rng(0)
    indices = np.arange(0, 5000, 10, dtype="i4") + random.integers(0, 10, (row_count, 500), "i4")
    counts = random.integers(1, 9, indices.size, "u1").astype("f4")
    return sparse.csr_matrix((counts, indices.ravel(), np.arange(row_count + 1) * 500), (row_count, 5000))


def simulate_table(row_count: int, column_count: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(1, 1, (row_count, column_count))
    return pd.DataFrame(values, [f"s{i}" for i in range(row_count)], [f"f{j}" for j in range(column_count)])


def read_annotated(path: Path) -> sparse.csr_matrix:
    return anndata.read_h5ad(path).X


# By file name: the writer, the peer's name, and its reader.
FORMATS: dict[str, tuple[Callable[[Path], Any], str, Callable[[Path], Any]]] = {
    "plain.h5ad": (lambda path: anndata.AnnData(simulate_counts(100_000)).write_h5ad(path), "anndata", read_annotated),
    "gzip.h5ad": (lambda path: anndata.AnnData(simulate_counts(20_000)).write_h5ad(path, compression="gzip"), "anndata", read_annotated),
    "counts.mtx": (lambda path: scipy.io.mmwrite(path, simulate_counts(20_000)), "scipy", lambda path: scipy.io.mmread(path).tocsr()),
    "table.npy": (lambda path: np.save(path, np.ascontiguousarray(simulate_table(100_000, 200))), "numpy", np.load),
    "tall.parquet": (lambda path: simulate_table(100_000, 200).to_parquet(path), "pandas", pd.read_parquet),
    "wide.parquet": (lambda path: simulate_table(200, 10_000).to_parquet(path), "pandas", pd.read_parquet),
    "table.xlsx": (lambda path: simulate_table(5000, 100).to_excel(path), "pandas", partial(pd.read_excel, index_col=0)),
}


def compare_readers(name: str) -> None:
    write, peer, read = FORMATS[name]
    path = harness.SCRATCH / name
    write(path)
    matrix = read(path)
    checksum = np.arange(1.0, matrix.shape[0] + 1) @ (matrix @ np.arange(1.0, matrix.shape[1] + 1))
    peer_seconds = min(timeit.repeat(partial(read, path), number=1, repeat=2))
    ours = harness.java("files.TimeRead", path, options=JAVA_OPTIONS)
    for state in ("cold", "warm"):
        seconds = ours[f"{state}_seconds"]
        correct = math.isclose(ours["checksum"], checksum, rel_tol=1e-9)
        harness.report(name, peer, peer_seconds / seconds, cold=state == "cold", correct=correct, seconds=seconds, peer_seconds=peer_seconds)
    path.unlink()


if __name__ == "__main__":
    harness.main({name: partial(compare_readers, name) for name in FORMATS})
