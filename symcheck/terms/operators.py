"""The operators that have notation of their own, such as `+`, `A[i, j]`, `for` and `=`."""

from symcheck.terms import shapes
from symcheck.terms.entries import diagonal, invertible, ordered
from symcheck.terms.numbers import is_natural, is_whole, whole_value
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import NOTHING, ORDERS, Data, Label, need, scalar, statements, then, value, whole
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, number, substitute

MOST_DATA_CELLS = 100  # of a table that proofs may look into


def _power_domain(term: Term) -> list[Term]:
    (base, exponent), zero = term.args, number(0)
    if not is_whole(exponent):
        return [Term("ge", base, zero), Term("or", Term("gt", base, zero), Term("gt", exponent, zero))]
    if is_natural(exponent):
        return []
    is_negative = (size := whole_value(exponent)) and size.constant
    return [invertible(base) if is_negative else Term("implies", Term("lt", exponent, zero), invertible(base))]


def _part_domain(term: Term) -> list[Term]:
    spans = zip(shapes.selection(*term.args), term.args[0].shape, strict=True)
    return [fact for (first, count), size in spans for fact in ordered(0, first - 1, first + count - 1, size)]


def _member_domain(term: Term) -> list[Term]:
    first, last = term.symbol.range
    return ordered(first, term.args[0].size or ONE, last)


def _sizes_domain(term: Term) -> list[Term]:
    return [fact for size in term.shape for fact in ordered(0, size)]


def _range_domain(term: Term) -> list[Term]:
    return ordered((term.args[1].size or ONE) - 1, term.args[2].size or ONE)


def _product_as_determinant(term: Term) -> Term | None:
    body, before = term.args[0], term.args[1] - number(1)
    size = (term.args[2] - before).size
    return size and Term("det", diagonal(size, lambda j: substitute(body, {term.bound[0]: j + before}), term))


def _table_as_block(term: Term) -> Term | None:
    rows = term.table.rows
    if len(rows) * len(rows[0]) > MOST_DATA_CELLS:
        return None
    return Term("block", *(number(x) for row in rows for x in row), data=tuple(map(len, rows)))


def _larger_or_smaller(term: Term) -> Term:
    a, b = term.args
    gap = Term("abs", a - b)
    return (a + b + gap if term.op == "larger" else a + b - gap) / number(2)


def _spectral_norm(term: Term) -> Term:
    (a,) = term.args
    return Term("norm", a) if ONE in a.shape else Term("singval", a, number(1))


def _alike(record: Operator, *names: str) -> list[Operator]:
    return [record, *(record._replace(name=name) for name in names)]


register(
    Operator("num", shapes.literal, payload=str),  # the digits as written, without a sign
    Operator("var", shapes.variable, payload=Symbol),
    Operator("member", shapes.member, payload=Symbol, domain=_member_domain),
    # A definition holds its body with the arguments put in, and then the arguments.
    Operator("def", lambda body, *_, data: value(body), payload=Label, definition=lambda term: term.args[0]),
    Operator(
        "data",
        lambda *, data: (Size.of(len(data.rows)), Size.of(len(data.rows[0]))),
        payload=Data,
        definition=_table_as_block,
    ),
    Operator("pi", lambda: SCALAR),
    Operator("identity", lambda n: (whole(n), whole(n)), domain=_sizes_domain),
    Operator("zeros", lambda m, n: (whole(m), whole(n)), domain=_sizes_domain),
    Operator("ones", lambda n: (whole(n), ONE), domain=_sizes_domain),
    Operator("block", shapes.block, payload=tuple, linear="jointly"),  # the number of cells in each row
    Operator("part", shapes.part, linear="first", domain=_part_domain),  # a selector is an integer, "span" or "all"
    Operator("span", lambda first, last: then(NOTHING, whole(first), whole(last))),
    Operator("all", lambda: NOTHING),
    Operator("add", shapes.same, linear="jointly", is_symmetric=True),
    Operator("sub", shapes.same, linear="jointly"),
    Operator("neg", value, linear="jointly"),
    Operator("transpose", lambda a: value(a)[::-1], linear="jointly"),
    Operator("mul", shapes.product, linear="each"),
    Operator(
        "div",
        lambda a, b: then(value(a), scalar(b)),
        definition=lambda term: term.args[0] * Term("pinv", term.args[1]),
        domain=lambda term: [invertible(term.args[1])],
    ),
    Operator("pow", shapes.power, domain=_power_domain),  # `A^-1` is this; `inv(A)` is the function
    Operator("norm2", shapes.to_scalar, definition=_spectral_norm),  # norm(A, 2)
    Operator("larger", lambda a, b: scalar(a, b), latex=r"\max", is_symmetric=True, definition=_larger_or_smaller),
    Operator("smaller", lambda a, b: scalar(a, b), latex=r"\min", is_symmetric=True, definition=_larger_or_smaller),
    Operator("indicator", lambda a: then(SCALAR, statements(a))),  # the kernel defines it with the statements
)

# Binders. The payload is their variables; a range has its body and its two ends.
register(
    Operator("sum", shapes.ranged(value), payload=tuple, linear="first", domain=_range_domain),
    Operator(
        "prod",
        shapes.ranged(scalar),
        payload=tuple,
        is_polynomial=True,
        definition=_product_as_determinant,
        domain=_range_domain,
    ),
    Operator(
        "count",
        shapes.ranged(lambda body: then(SCALAR, statements(body))),
        payload=tuple,
        definition=lambda term: Term("sum", Term("indicator", term.args[0]), *term.args[1:], data=term.bound),
        domain=_range_domain,
    ),
    Operator(
        "ordered_product", shapes.ranged(shapes.square), payload=tuple, domain=_range_domain
    ),  # `prod` of matrices
    *_alike(Operator("forall", shapes.ranged(statements), payload=tuple, domain=_range_domain), "forsome"),
    # `for x : TYPE` and `for some x : TYPE`. The variables keep to their types, and to where the body is defined.
    *_alike(Operator("each", shapes.quantified, payload=tuple), "some"),
    # The arguments of an optimum are its objective and its constraints; its variables also keep to their types.
    *_alike(Operator("max", shapes.optimum, payload=tuple, owes=lambda term: [Term("attained", term)]), "min"),
    *_alike(Operator("argmax", lambda *args, data: then(NOTHING, shapes.optimum(*args, data=data)), tuple), "argmin"),
    # A derivative or an expectation, worked out first and then taken at a value of one symbol.
    Operator("at", shapes.held, payload=tuple, is_polynomial=True),
)

# Statements. A chain is the "and" of its links. An empty "and" is true, and an empty "or" is false.
register(
    *_alike(Operator("eq", lambda a, b: then(NOTHING, shapes.same(a, b)), is_symmetric=True), "ne", "eq_up_to_sign"),
    *(Operator(name, lambda a, b: then(NOTHING, scalar(a, b))) for name in ORDERS),
    Operator("approx", shapes.printed),
    Operator("is", shapes.with_property, payload=str),
    Operator("in", shapes.in_set),  # the set, and one point for each of its variables
    Operator("same_set", shapes.same_set, is_symmetric=True),
    *_alike(Operator("and", statements), "or"),
    *_alike(Operator("implies", lambda a, b: statements(a, b)), "iff"),
    Operator("not", lambda a: statements(a)),
    # These occur only in proofs: for all values of the symbols' shapes; for every outcome; the optimum is attained.
    Operator("every", lambda body, *, data: statements(body), payload=tuple),
    Operator("surely", lambda a: statements(a)),
    Operator("attained", lambda a: then(NOTHING, need(a.op in ("max", "min"), "an optimum is needed here"))),
    # And these only in reports: an expectation is finite; a derivative may be taken inside the expectation.
    *_alike(Operator("finite", lambda a: then(NOTHING, value(a))), "interchangeable"),
)
