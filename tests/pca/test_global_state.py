"""An analysis neither reads nor changes what the caller has set, in any thread."""

import csv
import decimal
from concurrent.futures import ThreadPoolExecutor

import flint
import matplotlib
import mpmath
import numpy as np

import symcheck
from symcheck.report.components import plots


def state():
    libraries = (mpmath.mp.prec, flint.ctx.prec, np.geterr(), csv.field_size_limit(), decimal.getcontext().prec)
    return *libraries, np.random.get_state()[1].tolist(), dict(dict.items(matplotlib.rcParams))


def reports(table, digits, correlation=False):
    result = symcheck.pca(table, digits=digits, correlation=correlation)
    return result.to_json(), repr(result), plots.scree(result).saved("svg")


def test_the_callers_settings_change_nothing(tmp_path):
    (tmp_path / "t.csv").write_text("name,x,y\nAnn,1.25,1e-200\nBob,2.5,7e-201\nCy,4.125,3e-200\n")
    jobs = [(tmp_path / "t.csv", 60), (np.random.default_rng(0).normal(size=(4, 501)), 30, True)]
    expected, limit = [reports(*job) for job in jobs], csv.field_size_limit(1)
    try:
        with (
            mpmath.workprec(5),
            flint.ctx.workprec(5),
            np.errstate(all="raise"),
            decimal.localcontext(prec=2),
            matplotlib.rc_context({"lines.linewidth": 9, "svg.fonttype": "path"}),
        ):
            before = state()
            assert [reports(*job) for job in jobs] == expected
            assert state() == before
    finally:
        csv.field_size_limit(limit)


def test_threads_get_their_own_digits():
    jobs = [("galton", digits, digits == 90) for digits in (10, 400, 90, 200)]
    expected, before = [reports(*job) for job in jobs], state()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: reports(*job), jobs)) == expected
    assert state() == before
