"""Seeded random claims: a known one is rewritten in ways that keep it true, and then perhaps mutated.

Most come out provable or only just false, which is where an unsound rule would show.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import symcheck
from symcheck.elaboration.sources import read_source
from symcheck.terms.claims import Claim, Link, Place, links
from symcheck.terms.counts import counted
from symcheck.terms.shapes import (
    ANY_SHAPE_PROPERTIES,
    CONDITIONALS,
    DERIVATIVES,
    LAWS,
    NOTHING,
    OPTIMA,
    ORDERS,
    SCALAR_FUNCTIONS,
    SQUARE_PROPERTIES,
    ShapeError,
)
from symcheck.terms.subspaces import SUBSPACE_PROPERTIES, is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, substitute, var, zeros
from symcheck.terms.text import to_text

DATA = Path(__file__).parents[2] / "data"
PACKAGE = Path(symcheck.__file__).parent
PLACE = Place("random", 1)
KIN = [
    ("add", "sub"),
    ("eq", "ne", *ORDERS, "eq_up_to_sign"),
    ("inv", "pinv", "adj", "transpose", "sqrtm", "chol"),
    ("tr", "det", "rank", "norm", "norm2", "norm1", "norm_inf", "nuclear", "cond"),
    (*SCALAR_FUNCTIONS, "sign"),
    ("mul", "div", "hadamard", "kron"),
    ("eigval", "singval"),
    ("eigvec", "leftvec", "rightvec"),
    ("sum", "prod", "ordered_product", "max_of", "min_of"),
    ("entry_sum", "entry_product", "largest"),
    ("each", "some"),
    ("forall", "forsome"),
    ("range", "null"),
    ("subspace_sum", "intersect"),
    ("max", "min"),
    ("argmax", "argmin"),
    ("larger", "smaller"),
    ("and", "or", "implies", "iff"),
    ("E", "Var"),
    ("Cov", "Corr"),
    ("cov", "corr"),
]
MATRIX_PROPERTIES = [name for name in (*SQUARE_PROPERTIES, *ANY_SHAPE_PROPERTIES) if name != "subspace"]
OF_SUBSPACES = ("perp", "subspace_sum", "intersect", "dim", "proj", "subset", "inside")


@dataclass(frozen=True)
class Draft:
    symbols: tuple[Symbol, ...]
    assumptions: tuple[Term, ...]
    statement: Term
    origin: str
    is_true: bool  # False means only that it is not known to be true

    def claim(self):
        link = Link(self.statement, PLACE)
        return Claim("random", self.statement, (link,), self.symbols, self.assumptions, PLACE)

    def text(self):
        lines = [f"section from_{self.origin}"]
        for symbol in self.symbols:
            if symbol.kind != "dimension":
                lines.append(_declaration(symbol))
        lines += [f"assume {to_text(assumption)}" for assumption in self.assumptions]
        return "\n".join([*lines, f"claim {to_text(self.statement)}"])


def _declaration(symbol):
    rows, columns = symbol.shape
    if symbol.is_integer:
        return f"let {symbol.name} : index {symbol.bounds[1]}"
    if "subspace" in symbol.properties and not symbol.bounds:
        return f"let {symbol.name} : subspace {rows}"
    kind = "scalar" if symbol.shape == SCALAR else f"vector {rows}" if columns is ONE else f"matrix {rows} x {columns}"
    words = [*symbol.properties, *{"random": ["random"], "iid": ["iid", "random"]}.get(symbol.kind, []), kind]
    members = f" for i in {symbol.bounds[0]}..{symbol.bounds[1]}" if symbol.bounds else ""
    return f"let {symbol.name}{'_i' * bool(members)} : {' '.join(words)}{members}"


def _written_out(term):
    return _written_out(term.args[0]) if term.op == "def" else term.with_args(map(_written_out, term.args))


def _drafts(*files):
    return [
        Draft(
            claim.symbols,
            tuple(map(_written_out, claim.assumptions)),
            _written_out(link.statement),
            claim.name,
            claim.expected == "proved",
        )
        for file in files
        for section in read_source(file).sections
        for claim in section.items
        if isinstance(claim, Claim)
        for link in claim.links
        if link.statement.free and not _is_of_laws(claim)
    ]


def _is_of_laws(claim):
    """Laws and unknown functions have a fuzzer of their own."""
    ops = Term("and", claim.statement, *claim.assumptions).ops
    return any(symbol.is_function for symbol in claim.symbols) or not ops.isdisjoint((*LAWS, *CONDITIONALS))


@cache
def _pools():
    """Each is drawn from equally often."""
    labelled = _drafts(*sorted((DATA / "claims").glob("*.claims")))
    trusted = _drafts(PACKAGE / "kernel" / "axioms.claims", *sorted((PACKAGE / "prover" / "library").glob("*.claims")))
    return labelled, trusted, _drafts(DATA / "edges.claims"), _drafts(DATA / "forms.claims")


def random_claim(seed):
    random = Random(seed)
    draft = random.choice(random.choice(_pools()))
    rewrites = random.choices([_specialised, _resized, _in_context], (3, 2, 2), k=random.choice((0, 1, 1, 2, 2, 3)))
    mutations = random.choices(
        [_mutated, _weakened, _resized_wildly, _randomised, _summed, _quantified],
        (10, 6, 2, 1, 4, 5),
        k=random.choice((0, 0, 1, 1, 1, 2)),
    )
    for change in (rewrites + mutations) or [_specialised]:
        for _ in range(6):
            with suppress(ShapeError, IndexError):  # nothing to choose from, or the choice does not fit
                draft = _readable(change(draft, random))
                break
    return draft


def _readable(draft):
    """The evaluator relies on the reader: no other matrix stands for a subspace, and no count is in its own term."""
    if any(symbol in term.free for symbol, term in filter(None, map(counted, draft.assumptions))):
        raise ShapeError("a count rests on itself")
    for node in Term("and", draft.statement, *draft.assumptions).walk():
        spaces = node.args[1:] if node.op == "inside" else node.args if node.op in OF_SUBSPACES else ()
        if not all(map(is_subspace, spaces)):
            raise ShapeError("a subspace is needed here")
    return draft


def _replaced(draft, values, symbols, is_true):
    assumptions = tuple(substitute(assumption, values) for assumption in draft.assumptions)
    statement = substitute(draft.statement, values)
    return Draft(tuple(dict.fromkeys(symbols)), assumptions, statement, draft.origin, draft.is_true and is_true)


def _mention(symbol):
    return Term("member", number(1), data=symbol) if symbol.is_family else var(symbol)


class _Builder:
    """Makes random expressions. Its new symbols join those of the draft."""

    def __init__(self, draft, random, reusable=()):
        self.random, self.symbols, self.reusable = random, list(draft.symbols), list(reusable)
        self.sizes = [ONE, Size.of(2), *(Size.of(s) for s in draft.symbols if s.kind == "dimension")]
        self.sizes += self.sizes[2:] * 2
        self.ranges = 1

    def symbol(self, shape, properties=(), kind="real", bounds=None):
        letters = "".join(chr(ord("a") + digit) for digit in divmod(len(self.symbols), 26))
        name = ("z" if shape[1] is ONE else "Z") + letters
        while any(symbol.name == name for symbol in self.symbols):
            name += "z"
        symbol = Symbol(name, shape, kind, properties, bounds)
        self.symbols.append(symbol)
        return symbol

    def index(self, size):
        known = [var(s) for s in self.reusable if s.kind == "index" and s.bounds == (ONE, size)]
        choice = self.random.choice([number(1), integer(size), None, None, *known])
        if choice is None:
            self.reusable.append(self.symbol(SCALAR, kind="index", bounds=(ONE, size)))
        return choice or var(self.reusable[-1])

    def leaf(self, shape):
        random = self.random
        known = [s for s in self.reusable if s.shape == shape and not s.is_family]
        if known and random.random() < 0.5:
            return var(random.choice(known))
        if random.random() < 0.2:
            constants = [zeros(shape)] + [identity(shape[0])] * 2 * (shape[0] is shape[1])
            if shape == SCALAR:
                constants += [number(2), number(-1), number(1) / number(2), integer(random.choice(self.sizes))]
            elif shape[1] is ONE:
                constants += [Term("ones", integer(shape[0]))] * 2
            return random.choice(constants)
        allowed = ("unit", "nonzero") if shape[1] is ONE else MATRIX_PROPERTIES if shape[0] is shape[1] else ()
        allowed = ("positive", "nonnegative", "nonzero") if shape == SCALAR else allowed
        self.reusable.append(self.symbol(shape, (random.choice(allowed),) if allowed and random.random() < 0.4 else ()))
        return var(self.reusable[-1])

    def ranged(self, op, shape, depth):
        size, index = self.random.choice(self.sizes), Symbol("h" * self.ranges, kind="integer")
        self.ranges += 1
        body = Term("member", var(index), data=self.symbol(shape, bounds=(ONE, size)))
        other, weight = self.expression(shape, depth), self.expression(SCALAR, depth)
        test = Term(self.random.choice(("ne", "le", "eq")), var(index), self.index(size))
        bodies = [body, body * weight, other, var(index) * other, Term("indicator", test) * (body / weight)]
        body = self.random.choice(bodies + [Term("pow", other, var(index))] * 2 if shape[0] is shape[1] else bodies)
        first = self.random.choice([number(1), number(2), self.index(size) + number(1)])
        return Term(op, body, first, integer(size), data=(index,))

    def subspace(self, size, depth):
        inner = self.random.choice(self.sizes)
        forms = [
            lambda: var(self.symbol((size, size), SUBSPACE_PROPERTIES)),
            lambda: Term("range", self.expression((size, inner), depth - 1)),
            lambda: Term("null", self.expression((inner, size), depth - 1)),
            lambda: Term("spanned", *(self.expression((size, ONE), depth - 1) for _ in "uv")),
            lambda: Term("perp", self.subspace(size, depth - 1)),
            lambda: Term(self.random.choice(OF_SUBSPACES[1:3]), *(self.subspace(size, depth - 1) for _ in "VW")),
        ]
        return self.random.choice(forms if depth > 0 else forms[:3])()

    def expression(self, shape, depth):
        if depth <= 0:
            return self.leaf(shape)
        random, (rows, columns), inner = self.random, shape, self.random.choice(self.sizes)

        def sub(*wanted):
            return self.expression(wanted or shape, depth - random.randint(1, 2))

        def gram(size):
            return (factor := sub(size, inner)) * factor.T

        forms = [
            lambda: sub() + sub(),
            lambda: sub() - sub(),
            lambda: sub(rows, inner) * sub(inner, columns),
            lambda: sub(rows, inner) * sub(inner, columns),
            lambda: sub(*SCALAR) * sub(),
            lambda: sub() / sub(*SCALAR),
            lambda: sub(columns, rows).T,
            lambda: Term("pinv", sub(columns, rows)),
            lambda: Term("hadamard", sub(), sub()),
            lambda: self.ranged("sum", shape, depth - 2),
            lambda: Term("E", var(self.symbol(shape, kind="random")) * sub(*SCALAR)) if columns is ONE else -sub(),
            lambda: Term("part", sub(rows + 1, columns), Term("span", number(2), integer(rows + 1)), Term("all")),
        ]
        if columns is ONE:
            forms += [
                lambda: Term("part", sub(rows, inner), Term("all"), self.index(inner)),
                lambda: Term("diag", sub(rows, rows)),
                lambda: Term("eigvec", gram(rows), self.index(rows)),
                lambda: Term("mean", sub(inner, rows)),
            ]
        if rows is columns:
            forms += [
                lambda: Term("inv", sub()),
                lambda: Term("pow", sub(), random.choice([number(0), number(2), number(-1), integer(inner - 1)])),
                lambda: Term("diag", sub(rows, ONE)),
                lambda: gram(rows),
                lambda: Term(random.choice(("sqrtm", "eigvecs", "adj")), gram(rows)),
                lambda: Term("cov", sub(inner, rows)),
                lambda: Term("proj", self.subspace(rows, depth - 1)),
                lambda: self.ranged("ordered_product", shape, depth - 2),
            ]
        if shape == SCALAR:
            forms += [
                lambda: Term(random.choice(("tr", "tr", "det", "rank", "norm")), sub(inner, inner)),
                lambda: Term(random.choice(SCALAR_FUNCTIONS), sub()),
                lambda: Term("eigval", gram(inner), self.index(inner)),
                lambda: self.ranged(random.choice(("prod", "max_of", "min_of")), shape, depth - 2),
                lambda: Term(random.choice(("norm1", "norm_inf", "entry_product", "largest")), sub(inner, ONE)),
                lambda: Term(random.choice(("larger", "smaller")), sub(), sub()),
            ] * 2
        if (found := random.choice(forms)()).shape != shape:
            raise ShapeError("a size of one changed the meaning")
        return found


def _specialised(draft, random):
    """A variable gives way to an expression of its type."""
    symbol = random.choice([s for s in sorted(draft.statement.free) if s.kind == "real" and not s.is_family])
    # Under a derivative or an optimum, an expression in the other variables would not be a mere special case.
    alone = any(not term.ops.isdisjoint((*DERIVATIVES, *OPTIMA)) for term in (draft.statement, *draft.assumptions))
    builder = _Builder(
        draft, random, [] if alone else [s for s in draft.symbols if s is not symbol and not s.is_random]
    )
    depth, rows = random.choice((0, 1, 1, 2)), symbol.shape[0]
    if symbol.properties == ("symmetric",):
        value = (half := builder.expression(symbol.shape, depth)) + half.T
    elif symbol.properties in (("psd",), ("pd",), ("nonnegative",), ("positive",)):
        value = (factor := builder.expression((rows, random.choice(builder.sizes)), depth)) * factor.T
        value = value + identity(rows) if symbol.properties[0] in ("pd", "positive") else value
    elif symbol.properties == SUBSPACE_PROPERTIES:
        value = builder.subspace(rows, depth)
    elif symbol.properties:
        raise ShapeError("no expression is known to have these properties")
    else:
        value = builder.expression(symbol.shape, depth)
    if any(
        part.op in DERIVATIVES and part.args[1].data is symbol
        for part in Term("and", draft.statement, *draft.assumptions).walk()
    ):
        raise ShapeError("a derivative needs its variable")
    return _replaced(draft, {symbol: value}, [s for s in builder.symbols if s is not symbol], True)


def _resized(draft, random, wildly=False):
    dimensions = [s for s in draft.symbols if s.kind == "dimension"]
    old = random.choice([s for s in dimensions if s in draft.statement.free])
    own, other = Size.of(old), Size.of(random.choice(dimensions))
    new = random.choice(
        [own - 1, own - 1, own - 2, own + other - 2] if wildly else [ONE, ONE, Size.of(2), other, own + 1, own + other]
    )
    sizes, values, symbols = {old: new}, {old: integer(new)}, [old] * (old in new.symbols)
    for symbol in draft.symbols:
        if symbol is not old:
            symbols.append(changed := symbol.resized(sizes))
            if changed is not symbol:
                values[symbol] = _mention(changed)
                sizes |= {symbol: Size.of(changed)} if symbol.is_integer else {}
    if any(size.constant is not None and size.constant < 1 for symbol in symbols for size in symbol.shape):
        raise ShapeError("that size cannot be declared")
    symbols.sort(key=lambda symbol: symbol.kind != "dimension")
    return _replaced(draft, values, symbols, not wildly)


def _resized_wildly(draft, random):
    """To a size that may be zero."""
    return _resized(draft, random, wildly=True)


def _in_context(draft, random):
    """The same is done to both sides."""
    op, sides = draft.statement.op, draft.statement.args
    if op not in ("eq", *ORDERS):
        raise ShapeError("there are no sides")
    builder = _Builder(draft, random, draft.symbols)
    rows, columns = sides[0].shape
    size = random.choice(builder.sizes)
    shapes = [(rows, columns), (rows, columns), (columns, size), (size, rows), SCALAR]
    choice = random.randrange(len(shapes) + 3)
    other = builder.expression(shapes[choice], random.randint(0, 1)) if choice < len(shapes) else None
    unary = random.choice(
        ("transpose", "tr", "det", "inv", "pinv", "rank", "norm", "vec", "diag", "E", "exp", "abs", "sqrt")
    )
    index = builder.index(rows) if choice == len(shapes) else None
    pairing = random.choice(("div", "kron"))
    contexts = [
        lambda side: side + other,
        lambda side: other - side if op == "eq" else side - other,
        lambda side: side * other,
        lambda side: other * side,
        lambda side: Term(pairing, side, other),
        lambda side: Term("part", side, index, Term("all")),
        *[lambda side: Term(unary, side)] * 2,
    ]
    statement = Term(op, *map(contexts[choice], sides))
    return replace(
        draft, symbols=tuple(builder.symbols), statement=statement, is_true=draft.is_true and (op == "eq" or choice < 2)
    )


def _weakened(draft, random):
    """A hypothesis is lost, or a property gives way to another."""
    typed = [s for s in sorted(draft.statement.free) if s.properties or s.kind == "iid"]
    lost = random.choice([*typed, *draft.assumptions])
    if isinstance(lost, Term):
        return replace(draft, assumptions=tuple(a for a in draft.assumptions if a is not lost), is_true=False)
    weaker = {"pd": "psd", "psd": "symmetric", "positive": "nonnegative", "unit": "nonzero", "orthogonal": "invertible"}
    weaker |= {"projection": random.choice(("idempotent", "psd")), "diagonal": "symmetric"}
    weaker |= {"full column rank": "full rank", "full row rank": "full rank"}
    properties = tuple(weaker[p] for p in lost.properties if p in weaker and random.random() < 0.7)
    new = Symbol(
        lost.name, lost.shape, "random" if lost.kind == "iid" else lost.kind, properties, lost.bounds, lost.serial
    )
    return _replaced(draft, {lost: _mention(new)}, [new if s is lost else s for s in draft.symbols], False)


def _randomised(draft, random):
    """A constant becomes a random variable."""
    old = random.choice([s for s in sorted(draft.statement.free) if s.kind == "real" and s.shape[1] is ONE])
    new = Symbol(old.name, old.shape, "random", old.properties, old.bounds, old.serial)
    return _replaced(draft, {old: _mention(new)}, [new if s is old else s for s in draft.symbols], False)


def _summed(draft, random):
    """Both sides are summed over an index, averaged or differentiated, whatever is assumed of the variable."""
    op, sides = draft.statement.op, draft.statement.args
    if op not in ("eq", "le", "ge"):
        raise ShapeError("there are no sides")
    symbol = random.choice([s for s in sorted(draft.statement.free) if s.kind != "dimension" and not s.is_family])
    if symbol.is_integer:
        index = Symbol("g" * draft.statement.depth, kind="integer")
        kind, (first, last) = random.choice(("sum", "sum", "prod")), map(integer, symbol.bounds)
        left, right = (Term(kind, substitute(s, {symbol: var(index)}), first, last, data=(index,)) for s in sides)
        right = random.choice([right, right, last * sides[1]])
    elif symbol.is_random:
        left, right = (Term("E", side) for side in sides)
    else:
        left, right = (Term("diff" if symbol.shape == SCALAR else "grad", side, var(symbol)) for side in sides)
    return replace(draft, statement=Term(op, left, right), is_true=False)


def _quantified(draft, random):
    """A variable is bound, with the assumptions on it. The statement may also become a premise, or be denied."""
    symbol = random.choice([s for s in sorted(draft.statement.free) if s.kind in ("real", "index") and not s.is_family])
    own = [assumption for assumption in draft.assumptions if symbol in assumption.free]
    if any(symbol in other.needs for other in draft.symbols):
        raise ShapeError("a declaration rests on it")
    is_universal = random.random() < 0.5
    body = Term("implies" if is_universal else "and", Term("and", *own), draft.statement) if own else draft.statement
    if symbol.is_integer:
        index = Symbol("g" * body.depth, kind="integer")
        body, ends = substitute(body, {symbol: var(index)}), map(integer, symbol.bounds)
        bound = Term("forall" if is_universal else "forsome", body, *ends, data=(index,))
    else:
        bound = Term("each" if is_universal else "some", body, data=(symbol,))
    rest = tuple(assumption for assumption in draft.assumptions if assumption not in own)
    statement = random.choice([bound, bound, Term("not", bound), Term("implies", bound, draft.statement)])
    symbols = tuple(s for s in draft.symbols if s is not symbol or symbol in statement.free)
    return Draft(symbols, rest, statement, draft.origin, False)


def _slip(term, draft, random):
    args, slips = term.args, []
    if kin := next((group for group in KIN if term.op in group), None):
        slips += [lambda: Term(random.choice(kin), *args, data=term.data)] * 3
    if len(args) == 2:
        slips += [lambda: term.with_args(args[::-1])] * 2
    if term.op == "is":
        slips.append(lambda: Term("is", *args, data=random.choice((*MATRIX_PROPERTIES, "positive"))))
    if term.is_statement:
        slips.append(lambda: random.choice([Term("not", term), *(arg for arg in args if arg.is_statement)]))
    elif term.size is not None:
        others = [var(s) for s in draft.symbols if s.is_integer]
        slips += [lambda: random.choice([term + number(1), term - number(1), number(1), number(0), *others])] * 2
    elif term.shape != NOTHING:
        alike = [var(s) for s in draft.symbols if s.shape == term.shape and not s.is_family]
        slips += [lambda: random.choice([term.T, -term, number(2) * term, zeros(term.shape)])]
        slips += [lambda: random.choice([*alike, *(arg for arg in args if arg.shape == term.shape)])] * 2
    return random.choice(slips)()


def _mutated(draft, random):
    """One occurrence of one subterm is changed, mostly in the statement."""

    def changed(term):
        weights = [len(list(arg.walk())) for arg in term.args]
        if random.random() * (sum(weights) + 2) < 2:
            return _slip(term, draft, random)
        (k,) = random.choices(range(len(weights)), weights)
        return term.with_args((*term.args[:k], changed(term.args[k]), *term.args[k + 1 :]))

    parts = [draft.statement, *draft.assumptions]
    k = random.randrange(len(parts)) if random.random() < 0.4 else 0
    parts[k] = changed(parts[k])
    if not parts[k].free <= set(draft.symbols) or parts == [draft.statement, *draft.assumptions]:
        raise ShapeError("nothing changed, or a bound variable came loose")
    return Draft(draft.symbols, tuple(parts[1:]), random.choice(links(parts[0])), draft.origin, False)
