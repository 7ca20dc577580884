"""Every sound solver passes and every faulty one fails. They are called in this process, which is quicker."""

import runpy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.utils.extmath import randomized_svd

import symcheck
from symcheck.report.solvers.reproducer import reproducer
from symcheck.solvers import calling, findings, judging, shrinking
from symcheck.solvers.conventions import options_for
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.options import Options, matches
from symcheck.solvers.patterns import patterns_of, traits_of
from symcheck.solvers.runner import Runner
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import MISSED, Fault

ZOO, FURTHER_ZOO, LABELLED, FURTHER = (
    runpy.run_path(str(Path(__file__).with_name(f"{name}.py")))
    for name in ("zoo", "zoo_further", "labelled", "labelled_further")
)
SOUND, FAULTY = ZOO["SOUND"] | FURTHER_ZOO["SOUND"], ZOO["FAULTY"] | FURTHER_ZOO["FAULTY"]
for module in (LABELLED, FURTHER):
    for name, (words, label, _) in module["CASES"].items():
        (SOUND if label == "sound" else FAULTY)[name] = words.removeprefix("--kind "), module[name]
# Where a faulty solver passes hundreds of cases before its first failure, only that part of the gallery is tried.
ONLY = FURTHER_ZOO["ONLY"] | {
    "single_above_32": "random-*",
    "last_block_above_128": "random-*",
    "large_clusters_lose_orthogonality": "repeated-*",
    "gram_when_very_tall": "condition-*",
    "gram_when_very_wide": "condition-*",
    "one_pass_when_tall": "offset-1e9-*",
    "centres_each_batch": "random-*x2",
    "solver_07": "kac-*",
    "eighk_fixed_sweeps": "random-*",
    "svdk_unnormalised_power": "wilkinson-*",
    "pcak_forgets_between_batches": "second-repeated-*",
}
CORRECT = {
    "eigh": np.linalg.eigh,
    "eigvalsh": np.linalg.eigvalsh,
    "dominant": LABELLED["solver_17"],
    "svd": lambda A: np.linalg.svd(A, full_matrices=False),
    "pca": ZOO["two_pass_covariance"],
    "eig": np.linalg.eig,
    "eigh --truncated": FURTHER["eighk_sliced"],
    "svd --truncated": FURTHER["svdk_sliced"],
    "pca --truncated": FURTHER["pcak_svd"],
    "eigh --generalised": scipy.linalg.eigh,
    "eigh --dtype complex128": np.linalg.eigh,
    "svd --dtype complex128": np.linalg.svd,
}
VARIANTS = {"--truncated": {"truncated": True}, "--generalised": {"generalised": True}, "": {}}
VARIANTS["--dtype complex128"] = {"dtype": "complex128"}


class ThisProcess:
    def run(self, function, *args, seconds=None):
        return function(*args)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        pass


HERE = ThisProcess()


class Given(Target):
    def load(self):
        return self.module_files["solver"]


@cache
def _gallery(**stated):
    """Without the case on which LAPACK hangs, since nothing could end that here."""
    return [case for case in cases_for(Options(**stated)) if not case.hangs_lapack]


def gallery(options):
    names = ("kind", "dtype", "truncated", "generalised", "which", "input", "k")
    return _gallery(**{name: getattr(options, name) for name in names})


@pytest.fixture(autouse=True)
def quickly(monkeypatch, known={}):  # noqa: B006
    def reference_for(problem, kind):
        key = id(problem.A), id(problem.B), kind.options.relative, kind.options.ddof, kind.options.tolerance
        if key not in known:
            known[key] = problem, kind.reference(problem)
        return known[key][1]

    monkeypatch.setattr(judging, "reference_for", reference_for)
    monkeypatch.setattr(Runner, "new_worker", lambda self: HERE)
    monkeypatch.setattr(shrinking, "SHRINK_SECONDS", 0.1)
    monkeypatch.setattr(findings, "RATE_STARTS", 1)


def runner_of(solver, words, **stated):
    kind, _, variant = words.partition(" ")
    options = options_for(solver, kind, **VARIANTS[variant], **stated)
    runner = Runner(Given("solver", module_files={"solver": solver}), options)
    calling.install(runner.target, runner.options)
    runner.start(HERE)
    return runner


def cases(runner):
    only = runner.options.only or ["*"]
    return (case for case in gallery(runner.options) if matches(case.name, only) and runner.kind.admits(case.problem))


def trials(runner):
    return (runner.attempt(HERE, case) for case in cases(runner))


def failures(runner):
    return (trial for trial in trials(runner) if trial.status == "fail")


def run(script, solver):
    exec(script.replace("solver = ...", ""), {"solver": solver})


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_never_fails(name):
    words, solver = SOUND[name]
    runner = runner_of(solver, words, max_size=12 if " " in words else 17)
    assert [trial.case.name for trial in failures(runner)] == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_fails_and_its_script_tells_it_from_a_sound_one(name):
    words, solver = FAULTY[name]
    runner = runner_of(solver, words, timeout=0.2 if name == "solver_16" else None, only=ONLY.get(name, ()))
    first = next(failures(runner))
    if first.fault is Fault.HANG or first.case.problem.entries > 100_000:  # too slow to shrink here
        return
    example = findings.finding_of([first], runner, shrink=True).example
    assert example.status == "fail" and example.case.problem.entries <= first.case.problem.entries
    script = reproducer(example, runner.subject)
    run(script, CORRECT[words])
    with pytest.raises((AssertionError, UserWarning, np.linalg.LinAlgError)):
        run(script, solver)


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
        ("eighk_by_magnitude", "which = magnitude"),
        ("eighk_ones_start", "a value that was asked for is missing"),
        ("ascending_triplets", "the values ascend"),
        ("unit_length_not_b_length", "V' B V = I"),
        ("conjugated", "conjugated"),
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
    failing = [traits for case, traits in described() if fails(case.problem.A)]
    assert patterns_of(failing, [traits for case, traits in described() if not fails(case.problem.A)]) == [pattern]


def test_scattered_failures_have_no_pattern():
    traits = [traits for _, traits in described()]
    assert patterns_of(traits[::50], [each for place, each in enumerate(traits) if place % 50]) == []


@cache
def described():
    options = Options("eigh")
    small = [case for case in gallery(options) if case.problem.size < 60 and np.isfinite(case.problem.A).all()]
    return [(case, traits_of(case, kind_of(options))) for case in small]


def sloppy(A):
    w, V = np.linalg.eigh(A)
    return w * (1 + 1e-7), V


def by_cholesky(A):
    U, s, _ = np.linalg.svd(np.linalg.cholesky(A))
    return s * s, U


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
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
        (FAULTY["solver_13"][1], "eigh", {"min_scale": 1e-150, "max_scale": 1e150}),
        (FAULTY["eighk_by_magnitude"][1], "eigh --truncated", {"which": "magnitude"}),
        (lambda A, k: [part[..., :k] for part in np.linalg.eigh(A)], "eigh --truncated", {"which": "smallest"}),
        (lambda A, k: FURTHER["svdk_sliced"](A, min(k, min(A.shape) - 1)), "svd --truncated", {"spare": 1}),
    ],
)
def test_a_stated_limit_excuses_just_that(solver, kind, stated):
    assert not any(failures(runner_of(solver, kind, max_size=4, **stated)))
    assert any(failures(runner_of(solver, kind, max_size=4)))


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


def test_scikit_learns_default_is_wrong_on_offset_data_and_its_incremental_one_is_not():
    with np.errstate(invalid="ignore"):  # its variance of 0 makes the share of variance 0 / 0
        one_pass = next(failures(runner_of(PCA(svd_solver="covariance_eigh"), "pca", only="offset-1e9-ramp-10x1")))
    assert np.array_equal(one_pass.case.problem.A, 1e9 + np.arange(10.0)[:, None])
    assert "for 9.1666" in one_pass.detail
    assert one_pass.fault is Fault.WRONG
    for solver, arguments in [(PCA, {"svd_solver": "full"}), (IncrementalPCA, {})]:
        runner = runner_of(solver, "pca", arguments=arguments, only=["offset-*-45x4", "offset-*-200x3"])
        assert {trial.status for trial in trials(runner)} == {"pass"}


@pytest.mark.parametrize(
    "solver, kind, stated",
    [
        (scipy.sparse.linalg.eigsh, "eigh", {}),
        (scipy.sparse.linalg.eigsh, "eigh", {"arguments": {"which": "SA", "k": 2}, "input": "operator"}),
        (scipy.sparse.linalg.eigsh, "eigvalsh --generalised", {"which": "magnitude"}),
        (scipy.sparse.linalg.lobpcg, "eigh --generalised", {"which": "smallest"}),
        (scipy.linalg.eigh, "eigh --truncated", {"which": "smallest"}),
        (scipy.sparse.linalg.svds, "svd", {"input": "sparse"}),
        (partial(scipy.sparse.linalg.svds, k=2, which="SM", random_state=0), "svd", {}),
        (lambda A, rank, k=10: randomized_svd(A, rank, n_oversamples=k), "svd --truncated", {}),
        (randomized_svd, "svd", {}),
        (TruncatedSVD, "svd", {"arguments": {"algorithm": "arpack"}}),
        (PCA(n_components=2), "pca", {}),
        (PCA, "pca --truncated", {"arguments": {"svd_solver": "arpack"}, "input": "sparse"}),
    ],
)
@pytest.mark.filterwarnings("ignore:The problem size")
def test_a_library_solver_needs_no_wrapper_and_nor_does_its_script(solver, kind, stated):
    runner = runner_of(solver, kind, only=["random-n4-*", "random-5x4-*"], **stated)
    tried = list(trials(runner))
    assert runner.options.truncated and {trial.status for trial in tried} == {"pass"}
    exec(reproducer(tried[-1], runner.subject).replace("solver = ...", ""), names := {"solver": solver})
    assert len(names[runner.kind.outputs[runner.kind.values_at]]) == tried[-1].case.problem.k


def test_arpack_drops_a_repeated_eigenvalue_from_some_starts(monkeypatch):
    monkeypatch.setattr(findings, "RATE_STARTS", 40)
    runner = runner_of(scipy.sparse.linalg.eigsh, "eigh", only=["grid-n36-k3", "ring-n30-k3"])
    worst = max((runner.trial(HERE, case) for case in cases(runner)), key=lambda trial: trial.failed_starts)
    assert 0 < worst.failed_starts < worst.starts == 30 and MISSED in worst.slips
    finding = findings.finding_of([worst], runner, shrink=False)
    assert any(f"of {worst.starts} starts" in pattern for pattern in finding.patterns)
    with pytest.raises(AssertionError):
        run(reproducer(finding.example, runner.subject), scipy.sparse.linalg.eigsh)


def test_propack_makes_up_a_singular_value():
    runner = runner_of(scipy.sparse.linalg.svds, "svd", arguments={"solver": "propack"}, only="ones-*", max_size=4)
    assert any(trial.detail.endswith(" for 0") for trial in failures(runner))


@pytest.mark.parametrize("kind", ["eigh", "svd", "pca"])
def test_a_large_sparse_case_has_the_spectrum_that_it_is_said_to(kind):
    for case in cases_for(
        Options(kind, truncated=True, input="sparse", only="sparse-*-k3", min_size=100, max_size=400)
    ):
        A = case.problem.A.toarray()
        values = {
            "eigh": np.linalg.eigvalsh,
            "svd": np.linalg.svdvals,
            "pca": lambda X: np.linalg.eigvalsh(np.cov(X.T)),
        }
        known = case.problem.spectrum
        assert np.abs(np.sort(values[kind](A))[::-1][: len(known)] - known).max() < 1e-13


def sketch(A, k, steps):
    return randomized_svd(A, k, n_iter=steps, n_oversamples=2, power_iteration_normalizer="QR")


def test_an_approximate_solver_is_held_to_its_stated_share_of_the_best_error():
    def first_failure(steps, **stated):
        runner = runner_of(sketch, "svd --truncated", arguments={"steps": steps}, only="harmonic-49x40-*", **stated)
        return next(failures(runner), None), runner

    assert first_failure(3)[0] and not first_failure(3, approximate=0.05)[0]
    trial, runner = first_failure(0, approximate=0.05)
    assert "times the best" in trial.detail
    script = reproducer(replace(trial, starts=5, failed_starts=4), runner.subject)
    run(script, lambda A, k, steps: FURTHER["svdk_sliced"](A, k))
    with pytest.raises(AssertionError):
        run(script, sketch)


def test_a_short_answer_at_a_rounded_tie_is_a_warning_and_at_an_exact_one_a_failure():
    def above_the_next(A, k):
        w, V = FURTHER["eighk_sliced"](A, k + 1)
        return w[w > w[-1] + 1e-9], V[:, w > w[-1] + 1e-9]

    runner = runner_of(above_the_next, "eigh --truncated", only=["pei-n10-k2", "steps-diagonal-n120-k2"])
    assert [(trial.status, trial.fault) for trial in trials(runner)] == [("warn", Fault.SHAPE), ("fail", Fault.SHAPE)]


def nan_on_ones_and_overflow(A):
    w = np.linalg.eigvalsh(A)
    return w * np.nan if (len(A) > 2 and (A == 1).all()) or not np.isfinite(A * A).all() else w


def test_failures_at_ordinary_scale_come_first_and_stay_there():
    runner = runner_of(nan_on_ones_and_overflow, "eigvalsh", max_size=5)
    ordinary, extreme = findings.findings_of(list(trials(runner)), runner)
    assert (ordinary.regime, extreme.regime) == ("ordinary", "extreme")
    assert ordinary.example.case.problem.A.tolist() == np.ones((3, 3)).tolist()


def test_any_reply_to_nan_will_do_but_a_hang():
    def halves(A):
        while np.abs(A).max() > 1:
            A = A / 2
        raise ValueError

    runner = runner_of(halves, "eigvalsh", only=["nan-n2", "infinite-n2"], timeout=0.1)
    assert [(trial.status, trial.fault) for trial in trials(runner)] == [("pass", None), ("fail", Fault.HANG)]


def test_a_slow_solver_gets_more_time_and_is_spared_optional_cases():
    runner = runner_of(np.linalg.eigh, "eigh")
    by_name = {case.name: case for case in gallery(runner.options)}

    class Slow(ThisProcess):
        limits = []

        def run(self, function, *args, seconds=None):
            if function is not calling.call:
                return function(*args)
            self.limits.append(seconds)
            return replace(function(*args), seconds=2.0)

    runner.start(worker := Slow())
    Slow.limits.clear()
    statuses = [runner.trial(worker, by_name[f"random-n{n}"]).status for n in (65, 129, 257)]
    assert statuses == ["pass", "pass", "skipped"]
    assert Slow.limits[0] < 2.0 * 8 < Slow.limits[1]
