"""An analyst's script around mofapy2, for the variational suite: CSV files in, scores and loadings out.

    variational_script.py OPTIONS OUT VIEW...

OPTIONS is a JSON object with the arguments of `variational_fits.mofapy2`.
"""
import json
import sys
from pathlib import Path

import pandas as pd

import variational_fits


def main(options: str, output_directory: str, *files: str) -> None:
    tables = [pd.read_csv(file, index_col=0) for file in files]
    fit = variational_fits.mofapy2([table.to_numpy() for table in tables], repeats=1, **json.loads(options))
    Path(output_directory).mkdir(exist_ok=True)
    pd.DataFrame(fit.scores, tables[0].index).to_csv(Path(output_directory) / "scores.csv")
    for file, table, loadings in zip(files, tables, fit.loadings):
        pd.DataFrame(loadings, table.columns).to_csv(Path(output_directory) / f"loadings_{Path(file).stem}.csv")


if __name__ == "__main__":
    main(*sys.argv[1:])
