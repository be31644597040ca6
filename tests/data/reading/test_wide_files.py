"""A very wide file is typed by the stack, and must come out as it would column by column."""

import csv
from dataclasses import astuple

import numpy as np
import pytest

from estimation.data.reading.files import read_file
from estimation.data.reading.layout import assembly
from estimation.data.reading.options import ImportOptions

POOLS = [
    *(["1", "2", "3"], ["1.0", "2.0", ""], ["1", "1.0", "2"], ["007", "12"], ["1.234", "2.500"], ["1,3", "2"]),
    *(["yes", "YES", "no"], ["a", "b", "NA"], ["a", "NULL"], ["1", "NULL"], ["x", "1", "2"], ["5%", "7%"], ["", "NA"]),
    *(["2020-01-01", "2021-05-06"], ["3/4/2020", "x"], ['say "hi"', "two\nlines"], ["'=a", "b"], ["-0", "1e3", "999"]),
    *([str(each) for each in range(995, 1100)], [f"{each / 7:.4f}" for each in range(-300, 300)]),
    [f"{1 + each / 1000:.3f}" for each in range(900)],
]


@pytest.mark.parametrize(("seed", "rows"), [(1, 5), (2, 90), (3, 700)])
def test_stacks_change_nothing(tmp_path, monkeypatch, seed, rows):
    rng, path = np.random.default_rng(seed), tmp_path / "wide.csv"
    pools = [POOLS[at % len(POOLS)] for at in range(7 * len(POOLS))]
    columns = [rng.choice(pool, rows, p=rng.dirichlet([2] * len(pool))).tolist() for pool in pools]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([[f"c{at}" for at in range(len(pools))], *zip(*columns, strict=True)])
    options = ImportOptions(missing=("999",) * (seed == 2))
    stacked = read_file(path, options)
    monkeypatch.setattr(assembly, "_WIDE", 10**6)
    single = read_file(path, options)
    assert stacked.notes == single.notes
    np.testing.assert_equal(list(map(astuple, stacked.columns)), list(map(astuple, single.columns)))
