"""Every sound solver passes and every faulty one fails. They are called in this process, which is quicker."""

import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import symcheck
from symcheck.report.solver_reproducer import reproducer
from symcheck.solvers import calling, judging
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.options import Options
from symcheck.solvers.patterns import patterns_of
from symcheck.solvers.runner import Runner
from symcheck.solvers.shrinking import shrunk
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Fault

ZOO = runpy.run_path(str(Path(__file__).with_name("zoo.py")))
LABELLED = runpy.run_path(str(Path(__file__).with_name("labelled.py")))
SOUND, FAULTY = dict(ZOO["SOUND"]), dict(ZOO["FAULTY"])
for name, (kind, label, _) in LABELLED["CASES"].items():
    (SOUND if label == "sound" else FAULTY)[name] = kind, LABELLED[name]
CORRECT = {
    "eigh": np.linalg.eigh,
    "eigvalsh": np.linalg.eigvalsh,
    "dominant": LABELLED["solver_17"],
    "svd": lambda A: np.linalg.svd(A, full_matrices=False),
    "pca": ZOO["two_pass_covariance"],
}


class ThisProcess:
    def start(self):
        pass

    def run(self, function, *args, seconds=None):
        return function(*args)


class Given(Target):
    def load(self):
        return self.module_files["solver"]


@cache
def gallery(kind, dtype):
    return cases_for(Options(kind, dtype=dtype))


@pytest.fixture(autouse=True)
def references_once(monkeypatch, known={}):  # noqa: B006
    compute = judging.reference_for

    def reference_for(matrix, options):
        key = matrix.tobytes(), matrix.shape, options.kind in ("svd", "pca") and options.kind, options.relative
        key += (options.ddof,)
        return known[key] if key in known else known.setdefault(key, compute(matrix, options))

    monkeypatch.setattr(judging, "reference_for", reference_for)


def runner_of(solver, kind, **stated):
    runner = Runner(Given("solver", module_files={"solver": solver}), Options(kind, **stated))
    calling.install(runner.target, runner.options)
    return runner


def trials(runner):
    options = runner.options
    cases = [case for case in gallery(options.kind, options.dtype) if options.admits(case.matrix)]
    return (runner.attempt(ThisProcess(), case) for case in cases)


def failures(runner):
    return (trial for trial in trials(runner) if trial.status == "fail")


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_never_fails(name):
    kind, solver = SOUND[name]
    assert [trial.case.name for trial in failures(runner_of(solver, kind, max_size=34))] == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_fails_and_its_script_tells_it_from_a_sound_one(name, monkeypatch):
    monkeypatch.setattr("symcheck.solvers.shrinking.SHRINK_SECONDS", 0.2)
    kind, solver = FAULTY[name]
    runner = runner_of(solver, kind, timeout=0.2 if name == "solver_16" else None)
    first = next(failures(runner))
    if first.fault is Fault.HANG:
        return
    example = shrunk(first, lambda case: runner.attempt(ThisProcess(), case), runner.options)
    assert example.status == "fail" and example.case.matrix.size <= first.case.matrix.size
    script = reproducer(example, runner.target, runner.options).replace("solver = ...", "")
    exec(script, {"solver": CORRECT[kind]})
    with pytest.raises((AssertionError, UserWarning, np.linalg.LinAlgError)):
        exec(script, {"solver": solver})


@pytest.mark.parametrize(
    "name, slip",
    [
        ("in_rows", "vectors are in rows"),
        ("values_reversed_alone", "opposite order"),
        ("unnormalised", "not of unit length"),
        ("largest_not_dominant", "not the one of largest magnitude"),
        ("returns_v", "V is returned"),
        ("divisor_n", "the divisor is n,"),
        ("smallest_first", "ascending"),
        ("solver_12", "wrong sign"),
        ("solver_18", "single precision"),
        ("solver_19", "not centred"),
    ],
)
def test_a_common_slip_is_named(name, slip):
    kind, solver = FAULTY[name]
    assert any(slip in found for found in next(failures(runner_of(solver, kind))).slips)


@pytest.mark.parametrize(
    "fails, pattern",
    [
        (lambda A: len(A) > 32, "only when n > 32"),
        (lambda A: 0 < np.abs(A).max() < 1e-22, "only when the largest entry is below 1e-24"),
        (lambda A: not A.any(), "only for the zero matrix"),
    ],
)
def test_the_pattern_is_the_condition(fails, pattern):
    cases = [case for case in gallery("eigh", "float64") if case.size < 60]
    failing = [case for case in cases if fails(case.matrix)]
    assert patterns_of(failing, [case for case in cases if case not in failing], "eigh") == [pattern]


def test_scattered_failures_have_no_pattern():
    cases = [case for case in gallery("eigh", "float64") if case.size < 60]
    assert patterns_of(cases[::50], [case for case in cases if case not in cases[::50]], "eigh") == []


def sloppy(A):
    w, V = np.linalg.eigh(A)
    return w * (1 + 1e-7), V


def by_cholesky(A):
    U, s, _ = np.linalg.svd(np.linalg.cholesky(A))
    return s * s, U


@pytest.mark.parametrize(
    "solver, kind, stated",
    [
        (sloppy, "eigh", {"tolerance": 1e-7}),
        (by_cholesky, "eigh", {"positive_definite": True}),
        (FAULTY["unsorted"][1], "eigh", {"any_order": True}),
        (FAULTY["divisor_n"][1], "pca", {"ddof": 0}),
        (FAULTY["flips_one_side_when_wide"][1], "svd", {"tall": True}),
        (FAULTY["closed_form_2x2"][1], "eigh", {"min_size": 3}),
        (lambda A: np.linalg.eigh(A.astype("f4")), "eigh", {"dtype": "float32"}),
    ],
)
def test_a_stated_limit_excuses_just_that(solver, kind, stated):
    assert not any(failures(runner_of(solver, kind, max_size=6, **stated)))
    assert any(failures(runner_of(solver, kind, max_size=6)))


def test_a_tolerance_does_not_excuse_more():
    assert any(failures(runner_of(sloppy, "eigh", tolerance=1e-10)))


def test_relative_accuracy_tells_jacobi_from_lapack():
    assert next(failures(runner_of(np.linalg.eigh, "eigh", relative=True))).ratios["relative"] > 1e4
    assert not any(failures(runner_of(symcheck.jacobi, "eigh", relative=True, max_size=40)))


def test_our_power_method_passes():
    assert {trial.status for trial in trials(runner_of(symcheck.power, "dominant", max_size=40))} == {"pass"}


def test_giving_up_is_told_from_a_silent_error():
    honest = {(trial.status, trial.fault) for trial in trials(runner_of(ZOO["honest_power"], "dominant", max_size=3))}
    assert honest == {("pass", None), ("warn", Fault.NOT_CONVERGED)}
    assert next(failures(runner_of(ZOO["gives_up_when_large"], "eigvalsh"))).fault is Fault.NOT_CONVERGED


def test_scikit_learns_default_is_wrong_on_offset_data():
    from sklearn.decomposition import PCA

    case = next(case for case in gallery("pca", "float64") if case.name == "offset-1e9-ramp-10x1")
    assert np.array_equal(case.matrix, 1e9 + np.arange(10.0)[:, None])
    one_pass = runner_of(PCA(svd_solver="covariance_eigh"), "pca").attempt(ThisProcess(), case)
    assert one_pass.fault is Fault.WRONG and "for 9.1666" in one_pass.detail
    assert runner_of(PCA, "pca", arguments={"svd_solver": "full"}).attempt(ThisProcess(), case).status == "pass"


def test_a_slow_solver_gets_more_time_and_is_spared_optional_cases():
    runner = runner_of(np.linalg.eigh, "eigh")
    by_name = {case.name: case for case in gallery("eigh", "float64")}

    class Slow(ThisProcess):
        limits = []

        def run(self, function, *args, seconds=None):
            if function is not calling.call:
                return function(*args)
            self.limits.append(seconds)
            return replace(function(*args), seconds=2.0)

    statuses = [runner.trial(Slow(), by_name[f"random-n{n}"]).status for n in (65, 129, 257)]
    assert statuses == ["pass", "pass", "skipped"]
    assert Slow.limits[0] < 2.0 * 8 < Slow.limits[1]
