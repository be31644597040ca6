"""Table 1 and the summaries of columns."""

import numpy as np
from builders import births, table
from numpy.testing import assert_allclose
from reference.cases import WANTED

from estimation.analysis.describe import summarise_columns
from estimation.analysis.table_one import describe_sample


def numbers(spread):
    return [spread.mean, spread.sd, *spread.quartiles]


def test_table_one_is_overall_then_events_then_the_others():
    rows = {each.name: each for each in describe_sample(births().sample).rows}
    assert_allclose([numbers(each) for each in rows["lwt"].spreads], WANTED["lwt"])
    assert rows["race"].level_counts == tuple(zip("123", map(tuple, WANTED["race"]), strict=True))


def test_a_columns_summary_leaves_out_its_missing_values():
    values = np.random.default_rng(0).lognormal(size=50)
    found = summarise_columns(table(x=[np.nan, *values, np.nan], g=[None, *"b" * 30, *"a" * 20, "c"]))
    x, g = found["x"], found["g"]
    quartiles = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    assert_allclose(numbers(x.spread), [values.mean(), values.std(ddof=1), *quartiles])
    assert x.missing == 2 and x.bars.tolist() == np.histogram(values, len(x.bars))[0].tolist()
    assert (g.missing, g.distinct_levels, g.commonest) == (1, 3, (("b", 30), ("a", 20), ("c", 1)))
    assert g.bars.tolist() == [20, 30, 1]
