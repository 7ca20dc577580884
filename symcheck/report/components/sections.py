"""What a PCA report says, as a document that the terminal and the HTML page both lay out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context
from fractions import Fraction
from typing import Any

from symcheck.numeric.cross_validation import MPMATH_DIGITS, CrossValidation, PairCheck, SolverCheck
from symcheck.numeric.ellipsoids import Plane
from symcheck.numeric.limbs import Floats
from symcheck.numeric.precise import as_fraction
from symcheck.numeric.principal_components import PrincipalComponents
from symcheck.plurals import counted, listed
from symcheck.report.document import Block, Document, Figure, Heading, Paragraph, Table
from symcheck.tables.options import Reading, quoted

SOLVER_TITLES = {
    "power": "power method",
    "jacobi": "Jacobi method",
    "mpmath.eigsy": f"mpmath.eigsy, {MPMATH_DIGITS} digits",
}


@dataclass(frozen=True)
class Room:
    """How much of a large result is shown."""

    rows: int
    columns: int
    digits: int


TERMINAL_ROOM = Room(rows=30, columns=5, digits=20)


def decimal(number: Any, digits: int = 7) -> str:
    """A fraction or an `mpf` as text, whatever precision the caller has set."""
    context = Context(digits, ROUND_HALF_UP, MIN_EMIN, MAX_EMAX, traps=[])
    exact = number if isinstance(number, Fraction) else as_fraction(number)
    value = context.normalize(context.divide(exact.numerator, exact.denominator))
    return format(value, "f" if -5 < value.adjusted() < max(digits, 9) else "e")


def pca_document(
    title: str,
    result: PrincipalComponents,
    reading: Reading,
    room: Room,
    draw: Callable[[str], Figure | None] = lambda name: None,
) -> Document:
    """`draw` is given names of `plots.FIGURES`."""
    shape = "Line and ellipses" if result.plane else "Shape of the sample"
    sections: dict[str, Sequence[str | Block | None]] = {
        "Data": _data(result, reading, room),
        "Eigenvalues": [*_eigenvalues(result, room), draw("scree")],
        "Components": _components(result, room),
        shape: [*_shape(result), draw("scatter"), draw("density")],
        "Cross-validation": [*_solvers(result, room), draw("convergence")],
    }
    blocks: list[Block] = []
    for number, (heading, parts) in enumerate(sections.items(), 1):
        blocks.append(Heading(number, heading))
        blocks += [Paragraph((part,)) if isinstance(part, str) else part for part in parts if part is not None]
    return Document(title, "", tuple(blocks))


def _data(result: PrincipalComponents, reading: Reading, room: Room) -> list[str | Table]:
    parts: list[str | Table] = list(reading.notes)
    if reading.left_out:
        parts.append(f"Left out: {listed([f'{quoted(name)} ({why})' for name, why in reading.left_out.items()], 40)}.")
    if reading.dropped:
        parts.append(f"Dropped {counted(reading.dropped, 'row')} with a missing or unreadable cell.")
    if constant := [
        quoted(name) for name, variance in zip(result.columns, result.variances, strict=True) if not variance
    ]:
        parts.append(f"Constant, so adding an eigenvalue of zero: {listed(constant)}.")
    kind, width = "correlation" if result.correlation else "covariance", len(result.columns)
    divisor = f"divisor {'n - 1' if result.ddof else 'n'} = {result.rows - result.ddof:,}"
    whole = width <= room.columns
    head = ["column", "centroid", "variance"]
    rows = [
        [name, decimal(result.centroid[j]), decimal(result.variances[j])]
        for j, name in enumerate(result.columns[: room.rows])
    ]
    if whole and result.correlation:
        head += [f"corr. {j + 1}" for j in range(width)]
        rows = [row + [f"{float(x):z.4f}" for x in entries] for row, entries in zip(rows, result.matrix, strict=True)]
    elif whole:
        head[2:] = [f"cov. {j + 1}" for j in range(width)]
        rows = [row[:2] + list(map(decimal, entries)) for row, entries in zip(rows, result.matrix, strict=True)]
    rest = "" if whole else " The JSON has the whole matrix."
    if result.is_wide:
        rest = f" Its eigenvalues are those of the {result.rows} x {result.rows} Gram matrix of the rows, and zeros."
    parts += [f"The analysis is of the exact {kind} matrix, with {divisor}.{rest}", Table(head, rows)]
    return parts + _cut(width, room.rows, "columns")


def _cut(total: int, shown: int, things: str) -> list[str | Table]:
    return [f"These are the first {shown} of {total:,} {things}; the JSON has all."] if total > shown else []


def _eigenvalues(result: PrincipalComponents, room: Room) -> list[str | Table]:
    digits, width = min(room.digits, result.digits), len(result.columns)
    cumulative = result.explained.cumsum()
    rows = [
        [
            str(k + 1),
            decimal(value, digits),
            f"{result.explained[k]:.2%}",
            f"{cumulative[k]:.2%}",
            decimal(result.errors[k + 1]),
        ]
        for k, value in enumerate(result.eigenvalues[: room.rows])
    ]
    parts: list[str | Table] = [
        Table(["k", "eigenvalue", "explained", "cumulative", "rank-k error"], rows),
        *_cut(len(result.eigenvalues), room.rows, "eigenvalues"),
        f"Each eigenvalue is certified to {result.digits} significant digits. The rank-k error is the sum of squared "
        f"distances from the points to their best fit with k components, over the divisor; the total variance is "
        f"{decimal(result.errors[0])}.",
    ]
    if not result.errors[0]:
        parts.append("All rows are the same, so there is no variance to explain.")
    elif (rank := sum(map(bool, result.eigenvalues))) < width:
        why = f"{counted(result.rows, 'row')} span at most {counted(result.rows - 1, 'dimension')}"
        why = why if result.rows <= width else "some columns are constant or follow from the others"
        parts.append(f"The rank is exactly {rank}: {why}.")
    above = "1" if result.correlation else f"their mean, {decimal(as_fraction(result.errors[0]) / width)}"
    parts.append(f"Kaiser's rule keeps {counted(result.kaiser, 'component')} (eigenvalues above {above}).")
    if result.elbow:
        parts.append(
            f"Cattell's scree keeps {counted(result.elbow, 'component')} (the elbow is at k = {result.elbow + 1})."
        )
    else:
        parts.append("Cattell's scree has no elbow" + (": that takes three eigenvalues." if width < 3 else "."))
    return parts


def _components(result: PrincipalComponents, room: Room) -> list[str | Table]:
    count = result.components.shape[1]
    shown = min(count, room.columns)
    if not shown:
        return ["There are none."]
    plain = all(0.01 < size < 1e6 for size in abs(result.loadings[:, :shown]).max(axis=0) if size)

    places = list(range(min(len(result.columns), room.rows)))
    if result.is_wide:  # its first columns would say next to nothing
        heaviest = (-abs(result.components[:, :shown])).argsort(axis=0, kind="stable")[: room.rows // shown]
        places = list(dict.fromkeys(heaviest.T.ravel().tolist()))

    def table(title: str, entries: Floats, form: str) -> Table:
        head = [title, *(f"PC{k + 1}" for k in range(shown))]
        return Table(head, [[result.columns[j], *(format(x, form) for x in entries[j, :shown])] for j in places])

    extent = _cut(count, shown, "components")
    if result.is_wide:
        extent = [f"These are the first {shown} of {count} components, at the columns that weigh most in each."]
    parts: list[str | Table] = [
        table("unit vector", result.components, "z.6f"),
        table("loading", result.loadings, "z.5f" if plain else "z.4e"),
        *extent,
        "A loading is a component's entry times the root of its eigenvalue.",
    ]
    for run in result.repeated:
        parts.append(f"Eigenvalues {run.start + 1} to {run.stop} are equal, so any basis of their space would serve.")
    return parts


def _signed(number: Fraction) -> str:
    return f"{'-' if number < 0 else '+'} {decimal(abs(number))}"


def line_equation(plane: Plane) -> str:
    if plane.line == "sloped":
        return f"y = {decimal(plane.slope)} x {_signed(as_fraction(plane.intercept))}"
    return f"x = {decimal(plane.centre[0])}" if plane.line == "vertical" else "any line through the centroid"


def _shape(result: PrincipalComponents) -> list[str | Table]:
    parts: list[str | Table] = []
    plane, counts, width = result.plane, result.ellipsoids, len(result.columns)
    if plane:
        x, y = map(quoted, result.columns)
        scale = ", both as standard scores" if result.correlation else ""
        parts.append(f"x is {x} and y is {y}{scale}.")
        parts.append(f"Pearson's line: {line_equation(plane)}")
        if plane.quadratic:
            a, b, c = map(as_fraction, plane.quadratic)
            u, v = (f"{n} {_signed(-as_fraction(m))}" if m else n for n, m in zip("xy", plane.centre, strict=True))
            parts.append(
                f"Ellipse: {decimal(a)} u^2 {_signed(b)} u v {_signed(c)} v^2 = d^2, where u = {u} and v = {v}"
            )
            parts.append(f"Axis ratio, minor over major: {decimal(plane.axis_ratio)}")
        else:
            parts.append("The points lie exactly on a line, so there is no ellipse.")
    body = {1: "interval", 2: "ellipse"}.get(counts.dimensions, "ellipsoid")
    if result.is_wide:
        parts.append("Points are not counted in ellipsoids: that takes more rows than columns.")
    elif counts.dimensions < width:
        cause = (
            "spread too little beside the size of the numbers" if result.eigenvalues[counts.dimensions] else "no spread"
        )
        where = (
            f"in {counts.dimensions} of {width} components: the others have" if counts.shells else "nowhere: they have"
        )
        parts.append(f"Points are counted {where} {cause}.")
    if counts.shells:
        rows = [
            [
                f"{s.normal_share:.0%}",
                f"{s.radius_squared:.3f}",
                f"{s.inside:,}",
                f"{s.inside / result.rows:.1%}",
                f"{s.normal_share * result.rows:,.1f}",
            ]
            for s in counts.shells
        ]
        parts.append(Table([f"normal {body}", "d^2", "points inside", "share", "normal law's count"], rows))
        if borderline := sum(shell.borderline for shell in counts.shells):
            parts.append(
                f"Within rounding of a boundary, and so perhaps on its other side: {counted(borderline, 'point')}."
            )
        parts.append(
            {
                None: "There are too few rows for these counts to tell whether the sample is normal.",
                True: "Every count is within three standard errors of a normal law's, which is no proof of normality.",
                False: "The sample does not look normal: a count is more than three standard errors from the law's.",
            }[counts.looks_normal]
        )
    return parts


def validation_table(validation: CrossValidation, most_pairs: int) -> Table:
    """A row for each of a solver's first pairs, then one for the worst of its other pairs."""
    rows = []
    for solver in validation.solvers:
        first, rest = solver.pairs[:most_pairs], solver.pairs[most_pairs:]
        for k, pair in enumerate(first):
            title = "" if k else SOLVER_TITLES.get(solver.name, solver.name)
            rows.append([title, str(k + 1), *_measures([pair]), _effort(solver, pair, k)])
        if rest:
            span = f"{most_pairs + 1}-{len(solver.pairs)}" if len(rest) > 1 else str(most_pairs + 1)
            steps = [pair.iterations for pair in rest if pair.iterations is not None]
            rows.append(["  worst of the rest", span, *_measures(rest), counted(max(steps), "step") if steps else ""])
    return Table(["solver", "k", "digits", "error", "angle", "residual", "iterations"], rows)


def _measures(pairs: Sequence[PairCheck]) -> list[str]:
    digits = [pair.digits for pair in pairs if pair.digits is not None]
    worst = (max(getattr(pair, name) for pair in pairs) for name in ("error", "angle", "residual"))
    return [f"{min(digits):.1f}" if digits else "-", *(f"{value:.1e}" if value else "0" for value in worst)]


def _effort(solver: SolverCheck, pair: PairCheck, k: int) -> str:
    if pair.iterations is not None:
        return counted(pair.iterations, "step")
    return counted(solver.iterations, "sweep") if solver.iterations is not None and not k else ""


def _solvers(result: PrincipalComponents, room: Room) -> list[str | Table]:
    validation = result.validation
    parts: list[str | Table] = [
        validation_table(validation, room.columns),
        "Each solver is held against the certified values: the eigenvalue's correct digits and its error, the "
        "vector's angle to the true one in radians, and the residual. Error and residual are relative to the largest "
        "eigenvalue.",
    ]
    if result.is_wide:
        parts.append("The solvers were given the Gram matrix.")
    parts += [f"The {SOLVER_TITLES[s.name]} DID NOT CONVERGE." for s in validation.solvers if not s.converged]
    parts += [f"{name} was not run: {why}." for name, why in validation.skipped.items()]
    return parts
