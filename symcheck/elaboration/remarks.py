"""Which of the words and formulas beside an equation are only reasons, and which may restrict it."""

import re
from collections.abc import Sequence

from symcheck.documents.tokens import Fault
from symcheck.elaboration.equations import Equation
from symcheck.elaboration.faults import Misfit, Undeclared
from symcheck.elaboration.reader import unreadable
from symcheck.elaboration.readings import elaborate
from symcheck.elaboration.scope import Family, Scope
from symcheck.syntax.latex.commands import ARROWS, INDEX_LETTERS, RESTATING
from symcheck.syntax.latex.layout import Phrase
from symcheck.syntax.tree import Node, leaf, lone, named_in, names_in, spelling, tokens_of
from symcheck.terms.claims import Assumption, Claim, Item
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term


def weighed(remark: Phrase, formula: Node, scope: Scope, role: str) -> Phrase:
    """A remark that cannot restrict the declared names is a reason."""
    if remark.joint in ("aside", "label"):
        return _of_a_formula(remark, scope, is_caption=(remark.joint, role) == ("label", "define"))
    if remark.joint not in ("description", "remark"):
        return remark
    text, symbols = remark.tree.at.text, _symbols_in(formula, scope)
    named = [symbol for word in text.split() if word != "a" and (symbol := scope.variable(word.strip(",.")))]
    unknown = [symbol for symbol in named or symbols if not symbol.properties and symbol not in scope.assumed_symbols]
    if role == "define":  # the words are about the new name, unless they fit a square matrix in its formula
        is_square = any(symbol.shape[0] is symbol.shape[1] is not ONE for symbol in unknown)
        is_reason = remark.joint == "remark" or not (is_square or (named and unknown))
    elif role == "assume":
        is_reason = _restates(text.lower(), formula) or bool(named and not unknown)
    else:
        is_reason = remark.joint == "description" and (not unknown if named else unknown != symbols)
    return remark._replace(joint="reason") if is_reason else remark


def _of_a_formula(remark: Phrase, scope: Scope, is_caption: bool) -> Phrase:
    try:
        is_assumed = elaborate(remark.tree, scope)[0] in scope.assumptions
        kind = "reason" if is_caption or is_assumed else "aside"
    except Fault as fault:
        is_about_others = isinstance(fault, Misfit | Undeclared) and fault.at.text not in INDEX_LETTERS
        kind = "reason" if is_caption or is_about_others else "proviso"
    prose = leaf(remark.tree.at.respelt("prose", spelling(remark.tree)))
    return remark._replace(joint=kind, tree=remark.tree if kind == "aside" else prose)


def _symbols_in(formula: Node, scope: Scope) -> list[Symbol]:
    """Those of the declared symbols, other than integers, that its letters may stand for."""
    letters = named_in(formula)
    found: set[Symbol] = set()
    for name, meaning in scope.names.items():
        if name.partition("_")[0] in letters or letters.issuperset(name):
            term = meaning.body if isinstance(meaning, Family) else meaning
            found |= term.free if isinstance(term, Term) else {term} if isinstance(term, Symbol) else set()
    return sorted(symbol for symbol in found if not symbol.is_integer)


def _restates(text: str, formula: Node) -> bool:
    """As "orthogonal" does beside `Q^T Q = I`, but not beside `y = Q x`."""
    texts = [token.text for token in tokens_of(formula)]
    gives_value = formula.kind == "chain" and formula.signs[1].text == "=" and lone(formula.parts[0], "name")
    if gives_value and texts.count(formula.at.text) == 1 and len(names_in(formula)) > 2:
        return False
    needed = [signs for words, signs in RESTATING.items() if re.search(words, text)]
    return bool(needed) and all(set(signs).intersection(texts) for signs in needed)


def take_note(equation: Equation, scope: Scope) -> None:
    """Of the words beside a hypothesis or a definition. Without them it might say more, or less, than was meant."""
    for phrase in equation.remarks:
        if phrase.joint in ("proviso", "words"):
            raise unreadable(phrase.tree)
        if phrase.joint in ("description", "remark"):
            scope.provisos = {**dict.fromkeys(_symbols_in(equation.tree, scope), phrase.tree.at.text), **scope.provisos}


def possible_witnesses(equation: Equation, scope: Scope) -> list[Phrase]:
    """`S = Q D Q^T` "with Q orthogonal" may say that there is such a `Q`. So may `Ax = 0, x \\ne 0` after an arrow."""
    tree, joints = equation.tree, ["\\where"]
    if tree.kind in ARROWS and [sign.text for sign in tree.parts[-1].signs[1:]] == ["="]:
        given, chosen, joints = tree.parts[0], tree.parts[-1], ["\\where", "\\for", ",", ";", "quad"]
    elif [sign.text for sign in equation.relations] == ["="] and any(lone(side, "name") for side in tree.parts):
        given, chosen = tree.parts if lone(tree.parts[0], "name") else tree.parts[::-1]
        if given.at.text in named_in(chosen) or not scope.variable(given.at.text):
            return []
    else:
        return []
    for phrase in (phrase for phrase in equation.conditions if phrase.joint in joints):
        for name in sorted(named_in(phrase.tree) & named_in(chosen) - named_in(given)):
            if (symbol := scope.variable(name)) and not symbol.is_integer and symbol not in scope.assumed_symbols:
                return [Phrase("proviso", leaf(phrase.tree.at.respelt("prose", f"for some {name}")), phrase.row)]
    return []


def note_witnesses(items: Sequence[Item], scope: Scope) -> None:
    """After `S = Q D Q^T` "for some Q", a later display may mean that `Q`, and not any value of the declared one."""
    for item in items:
        statement = item.statement if isinstance(item, Claim | Assumption) else None
        for part in conjuncts(statement) if statement and "some" in statement.ops else ():
            for bound in part.bound if part.op == "some" else ():
                if declared := scope.variable(bound.name):
                    scope.provisos = {**scope.provisos, declared: f"for some {bound.name}"}
