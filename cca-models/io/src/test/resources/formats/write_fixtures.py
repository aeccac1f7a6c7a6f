"""Writes the simulated files of this directory, each with its format's own library.

Run it in this directory, with anndata, mudata, pandas, pyarrow, openpyxl, XlsxWriter and SciPy installed.
"""

import datetime
import gzip
import io
from decimal import Decimal
from pathlib import Path

import anndata
import h5py
import mudata
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
from scipy import sparse

random = np.random.default_rng(19)
ids = [f"s{i}" for i in range(12)]
rna = pd.DataFrame(random.poisson(0.8, (12, 5)), ids, ["A", "B", "A-1", "C", "D"])
protein = pd.DataFrame(random.normal(size=(12, 3)), ids, ["p1", "p2", "p3"])
protein.iloc[4, 1] = np.nan
labels = pd.DataFrame(
    {
        "kind": pd.Categorical(["x", "y", None] * 4),
        "cluster": pd.Categorical([3, 7] * 6),
        "age": pd.array([None, *range(41, 52)], dtype="Int64"),
        "treated": pd.array([True, False, None, True] * 3, dtype="boolean"),
        "dose": np.arange(12) / 4,
    },
    ids,
)


def write_hdf5() -> None:
    layers = {"csc": sparse.csc_matrix(rna.values.astype("uint16")), "dense": rna.values.astype(">f4")}
    cells = anndata.AnnData(sparse.csr_matrix(rna.values), labels, rna.T[[]], layers=layers)
    cells.raw = anndata.AnnData(protein)
    cells.write_h5ad("cells.h5ad", compression="gzip")
    with h5py.File("cells.h5ad", "a") as file:
        file.create_dataset("layers/tiled", data=rna.values.astype("f2"), chunks=(5, 2), compression="lzf", shuffle=True)
    modalities = {"rna": anndata.AnnData(sparse.csr_matrix(rna.values), rna[[]], rna.T[[]])}
    modalities["protein"] = anndata.AnnData(protein[2:], labels[2:][["kind"]])
    with mudata.set_options(pull_on_update=False):
        mudata.MuData(modalities).write("study.h5mu", compression="lzf")


def write_ten_x() -> None:
    """Follows the layouts that Cell Ranger 3 documents."""
    symbols, types = ["A", "B", "A", "C", "D"], ["Gene Expression"] * 3 + ["Antibody Capture"] * 2
    counts = sparse.csc_matrix(rna.values.T)
    matrix = io.BytesIO()
    scipy.io.mmwrite(matrix, counts, comment='metadata_json: {"unclosed')
    features = "".join(f"E{j}\t{symbols[j]}\t{types[j]}\n" for j in range(5))
    contents = {"matrix.mtx": matrix.getvalue(), "features.tsv": features.encode(), "barcodes.tsv": "\n".join(ids).encode()}
    Path("tenx").mkdir(exist_ok=True)
    for name, content in contents.items():
        Path("tenx", name + ".gz").write_bytes(gzip.compress(content, mtime=0))
    arrays = {"data": counts.data, "indices": counts.indices.astype("i8"), "indptr": counts.indptr, "shape": counts.shape}
    texts = {"barcodes": ids, "features/name": symbols, "features/feature_type": types}
    with h5py.File("tenx.h5", "w") as file:
        for name, values in (arrays | {name: np.array(text, "S") for name, text in texts.items()}).items():
            file["matrix/" + name] = values


def write_matrices() -> None:
    scipy.io.mmwrite("rna.mtx", sparse.csc_matrix(rna.values))
    scipy.io.mmwrite("protein.mtx", protein.values)
    np.save("rna.npy", np.ascontiguousarray(rna.values, ">i2"))
    np.save("protein.npy", np.asfortranarray(protein.values))
    np.save("objects.npy", np.array([{}, []], object))
    np.savez("arrays.npz", rna=rna.values)


def write_parquet() -> None:
    codecs = {"p1": "snappy", "p2": "gzip", "p3": "zstd", "__index_level_0__": "lz4"}
    protein.to_parquet("protein.parquet", compression=codecs, row_group_size=5, write_page_checksum=True)
    labels.to_parquet("labels.parquet")
    rna.set_axis(pd.RangeIndex(100, 124, 2, name="mouse")).to_parquet("range.parquet", data_page_version="2.0")
    types = {
        "id": [2**53 + 1, 2**53 + 3],
        "decimal": [Decimal("-1.25"), None],
        "unsigned": pa.array([2**32 - 1, 0], pa.uint32()),
        "half": np.array([0.5, 3], "f2"),
        "flag": [True, False],
        "list": [[1], [2, 3]],
    }
    pq.write_table(pa.table(types), "types.parquet")


def write_workbooks() -> None:
    with pd.ExcelWriter("study.xlsx", engine="xlsxwriter") as writer:
        rna.to_excel(writer, sheet_name="rna")
        labels.to_excel(writer, sheet_name="labels")
        protein.to_excel(writer, sheet_name="protein", startrow=3, startcol=1)
        writer.sheets["protein"].write("B1", "Proteins, batch 2")
        writer.sheets["protein"].merge_range("C3:E3", "log intensity")
        writer.sheets["protein"].write_formula("D9", "=NA()", value="#N/A")
        writer.sheets["protein"].write_formula("C5", "=Z1", value=protein.iloc[0, 0])
        writer.sheets["protein"].write_string("C6", f" {protein.iloc[1, 0]}")
        writer.book.add_worksheet("uncomputed").write_row(0, 0, ["a", "=1+1"])
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    sheet = book.active
    sheet.append(["id", "arm", "visit", "share", "ratio"])
    for i in range(3):
        sheet.append([7 + i, "placebo" if i < 2 else "drug", datetime.date(2024, 2, 28) + datetime.timedelta(i), i / 8, 1])
        sheet.cell(i + 2, 1).number_format = "000"
        sheet.cell(i + 2, 4).number_format = '0% "of days"'
    sheet.merge_cells("B2:B3")
    sheet["E4"] = "#DIV/0!"
    book.create_sheet("empty")
    book.create_sheet("hidden").append([1])
    book["hidden"].sheet_state = "hidden"
    book.save("visits.xlsx")


if __name__ == "__main__":
    anndata.settings.allow_write_nullable_strings = True
    for name, table in {"rna": rna, "protein": protein, "labels": labels}.items():
        table.to_csv(name + ".csv")
    write_hdf5()
    write_ten_x()
    write_matrices()
    write_parquet()
    write_workbooks()
