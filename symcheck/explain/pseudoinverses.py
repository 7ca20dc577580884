"""The argument that a matrix is the pseudo-inverse of another: it satisfies the four Penrose conditions."""

from collections.abc import Sequence

from symcheck.explain.book.entries import written
from symcheck.explain.chains import chains_of
from symcheck.explain.laws import multiply_out
from symcheck.explain.logic import each_of
from symcheck.explain.names import name_for
from symcheck.explain.products import inverted, length, summands, tidy, total, unbracketed, unfolded
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.retelling import concluded
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import listed, text, words
from symcheck.terms.arithmetic import added, flipped, vanishes
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term

MOST_TERMS = 4  # of a product whose terms may vanish one by one
MOST_LENGTH = 40  # of a claimed inverse whose products are worth printing


def _left_to_the_reader(setting: Setting, m: Term, claimed: Term) -> Proof:
    """The products run to pages, so the reader is told what to multiply and what to use."""
    x = name_for(setting.page, claimed, "X G")
    given = [one.statement for one in setting.grounds if one.kind == "given" and one.statement.op == "eq"]
    inner = dict.fromkeys(node.args[0] for node in unfolded(claimed).walk() if node.op == "pinv")
    means = [words("the Penrose conditions for {}", matrix) for matrix in inner] + given
    return (
        text("Multiply out {} and {}, and simplify them with {}.", m * x, x * m, listed(means)),
        text(
            "Both turn out to be symmetric, and one more multiplication gives {} and {}.",
            Term("eq", m * x * m, m),
            Term("eq", x * m * x, x),
        ),
        *concluded([("by ", written()["pinv_unique"].cite)], Term("eq", Term("pinv", m), x)),
    )


def _looks_symmetric(setting: Setting, form: Term) -> bool:
    """Each of its terms is, or has its transpose beside it."""

    def is_mirrored(word: Sequence[Term]) -> bool:
        if len(word) == 2 and (word[0] is Term("pinv", word[1]) or word[1] is Term("pinv", word[0])):
            return True
        return not word or (setting.value(word[0]) == setting.value(flipped(word[-1])) and is_mirrored(word[1:-1]))

    rest = [part for part in summands(form) if not is_mirrored(part.word)]
    return setting.value(total(rest, form.shape)) == setting.value(total(rest, form.shape).T)


def _simplest(setting: Setting, product: Term, name: Term, inverse: Term) -> Term:
    """Without the name of the claimed inverse."""
    routes = chains_of(setting.about(Term("eq", product, product.T))).routes(product)
    forms = [unbracketed(route.end) for route in routes]
    forms = [form for form in forms if name.op != "def" or name not in form.walk()]
    forms.append(plain(setting, setting.scope.reduced(unfolded(product))))
    terms = [part.term for part in summands(tidy(multiply_out(unfolded(product), len)))]
    if 1 < len(terms) <= MOST_TERMS:
        forms.append(added([one for one in terms if not setting.scope.check(vanishes(one), effort=2)], product.shape))
    forms = [form for form in forms if inverse not in form.walk()] or [product]
    return min(forms, key=lambda form: (not _looks_symmetric(setting, form), length(unfolded(form)), length(form)))


def penrose_checked(setting: Setting) -> Proof | None:
    """The products `M X` and `X M` are worked out once, and serve for all four conditions."""
    for inverse, other in (setting.goal.args, setting.goal.args[::-1]):
        if inverse.op != "pinv" or inverse.shape == SCALAR or inverse in other.walk():
            continue
        m = inverse.args[0]
        if length(unfolded(other)) > MOST_LENGTH:
            return _left_to_the_reader(setting, m, other) if "pinv" in unfolded(other).ops else None
        x = name_for(setting.page, other, "X G") if length(other) > 3 and not inverted(other) else other
        left, right = _simplest(setting, m * x, x, inverse), _simplest(setting, x * m, x, inverse)
        pairs = [Term("eq", m * x, left), Term("eq", x * m, right)]
        triples = [Term("eq", left * m, m), Term("eq", right * x, x)]
        symmetries = [Term("eq", side.T, side) for side in (left, right)]
        if length(unfolded(left)) >= length(unfolded(m * x)) > MOST_LENGTH / 2:
            return _left_to_the_reader(setting, m, other)
        if not all(map(setting.scope.is_true, [*pairs, *symmetries, *triples])):
            continue
        first, second = ([one for one in some if len(set(map(tidy, one.args))) > 1] for some in (pairs, triples))
        first, second = list(dict.fromkeys(first)), [one for one in dict.fromkeys(second) if one not in first]
        unclear = [one for one in dict.fromkeys(symmetries) if not _looks_symmetric(setting, one.args[1])]
        products, rest = each_of(setting, [*first, *unclear]), each_of(setting, second)
        return (
            text("We check that {} satisfies the Penrose conditions for {}.", x, m),
            *products,
            text("So both products are symmetric." if first else "Both products are symmetric."),
            *([text("Moreover,")] if rest and isinstance(rest[0], Chain) else []),
            *rest,
            text("Thus {}.", listed(list(dict.fromkeys([Term("eq", m * x * m, m), Term("eq", x * m * x, x)])))),
            *concluded([("by ", written()["pinv_unique"].cite)], Term("eq", inverse, x)),
        )
    return None
