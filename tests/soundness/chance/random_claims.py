"""Random claims about laws, independence, conditioning and unknown functions.

Each `<kind>` or `<kind1>` is filled by a random expression; one with a digit keeps its filling throughout the claim.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from symcheck.elaboration.statements import read_claims
from symcheck.terms.claims import Link

CONSTANTS = """let A, B : matrix p x p
let G : nonsingular matrix p x p
let M : symmetric matrix p x p
let P : projection matrix p x p
let Q : orthogonal matrix p x p
let S : psd matrix p x p
let K : pd matrix p x p
let a, b, t : vector p
let c : scalar
let s : positive scalar
let j, k : index p
let f : function(vector p) -> vector p
let g : function(vector p) -> scalar
let x, y, w : random vector p
let u_i : iid random vector p for i in 1..n + 1"""

HYPOTHESES = [
    *["x ~ N(a, S)", "x ~ N(0, I(p))", "x ~ N(a, K)", "y ~ N(b, K)", "y ~ N(0, s I(p))", "w ~ N(0, I(p))"] * 2,
    *["independent(x, y)", "independent(x, y, w)", "independent([x; y], w)", "independent(x, w)"] * 2,
    "independent(x, y) and independent(x, w) and independent(y, w)",
    "independent(x, y - A x)",
    "independent(x' x, y)",
    "independent(x, u_1)",
    "[x; y] ~ N([a; b], [K, A; A', S])",
    "[x; y] ~ N(0, [K, 0 A; 0 A, S])",
    "[x; y] ~ N(0, I(2 p))",
    "x + y ~ N(a, K)",
    "x[i] ~ N(0, 1) for i in 1..p",
    "y | x ~ N(A x + b, S)",
    "y | x ~ N(b, K)",
    "y | x ~ N(f(x), K)",
    "w | y ~ N(y, I(p))",
    "w | x ~ N(B x, I(p))",
    "u_i ~ N(a, S) for i in 1..n + 1",
    "u_i ~ N(0, I(p)) for i in 1..n + 1",
    "x' x ~ chi2(p)",
    "w[1] ~ chi2(n)",
    "Cov(x, y) = 0",
    "E(x) = 0",
    "E(y | x) = A x",
    "E(y | x) = b and Var(y | x) = S",
    "w = A x + y",
]

KINDS = {
    "name": ["x", "x", "x", "y", "y", "w", "u_1", "u_2"],
    "constant": ["A", "B", "M", "P", "(I - P)", "Q", "G", "A'", "S"],
    "affine": [
        *["<name>"] * 5,
        *["(<constant> <name>)", "(<name> + <name>)", "(<name> - <name>)", "(<constant> <name> + b)"],
        *["(<name> - <constant> <name>)", "(c <name>)", "(<name> - a)", "sum(u_i for i in 1..n + 1)"],
    ],
    "vector": [*["<affine>"] * 7, "f(<name>)", "(<scalar> <name>)", "E(<affine> | <name>)", "hadamard(x, <name>)"],
    "scalar": [
        *["(a' <affine>)", "<affine>[j]", "<affine>[k]", "(<name>' <name>)", "(x' M x)", "(x' P x)", "g(<name>)"],
        *["(norm(<affine>)^2)", "abs(<name>[1])", "indicator(<name>[1] > 0)", "norm(<name>)", "exp(<name>[1])"],
    ],
    "any": ["<vector>", "<vector>", "<scalar>"],
    "smooth": ["t", "(A t + b)", "f(t)", "f(A t)", "(g(t) t)", "f(f(t))", "(g(t) f(t))"],
    "level": [
        "g(t)",
        "(t' A t)",
        "g(<smooth>)",
        "(a' <smooth>)",
        "norm(<smooth>)^2",
        "log(normal_pdf(<smooth>, a, K))",
    ],
}

THEOREMS = [
    "E(E(<any1> | <any2>)) = E(<any1>)",
    "E(E(<vector1> | <vector2>, <vector3>) | <vector2>) = E(<vector1> | <vector2>)",
    "E(f(<vector1>) | <vector1>) = f(<vector1>)",
    "E(<vector1> | G <vector2> + a) = E(<vector1> | <vector2>)",
    "E(g(<vector2>) <vector1> | <vector2>) = g(<vector2>) E(<vector1> | <vector2>)",
    "Var(<vector1>) = E(Var(<vector1> | <any2>)) + Var(E(<vector1> | <any2>))",
    "Var(<vector1> | <any2>) is psd",
    "E(norm(<vector1> - E(<vector1> | <vector2>))^2) <= E(norm(<vector1> - f(<vector2>))^2)",
    "independent(<vector1>, <vector2>) implies Cov(f(<vector1>), <vector2>) = 0",
    "independent(<vector1>, <any2>) implies E(<vector1> | <any2>) = E(<vector1>)",
    "independent(<vector1>, <any2>, <any3>) implies independent(g(<vector1>), <any3>)",
    "independent(<any1>, <any2>) iff independent(<any2>, <any1>)",
    "<vector1> ~ N(E(<vector1>), Var(<vector1>)) implies A <vector1> ~ N(A E(<vector1>), A Var(<vector1>) A')",
    "[<affine1>; <affine2>] ~ N(E([<affine1>; <affine2>]), Var([<affine1>; <affine2>]))"
    " and Cov(<affine1>, <affine2>) = 0 implies independent(<affine1>, f(<affine2>))",
    "<vector1> | <vector2> ~ N(b, K) implies <vector1> ~ N(b, K) and independent(<vector1>, <vector2>)",
    "<affine1> ~ N(0, I(p)) implies <affine1>' P <affine1> ~ chi2(rank(P))",
    "<affine1> ~ N(a, K) implies Var(<affine1>' M <affine1>) = 2 tr(M K M K) + 4 a' M K M a",
    "<scalar1> ~ chi2(p) implies E(<scalar1>^2) = p (p + 2)",
    "<scalar1>^2 >= 2 c <scalar1> - c^2",
    "<scalar1> > c or <scalar1> <= c",
    "hessian(<level1>, t) = jacobian(grad(<level1>, t), t)'",
    "grad(<smooth1>' <smooth2>, t) = jacobian(<smooth1>, t)' <smooth2> + jacobian(<smooth2>, t)' <smooth1>",
]

# Each is true under some hypotheses and for some fillings.
GUESSES = [
    *["independent(<any>, <any>)", "<affine1> ~ N(E(<affine1>), Var(<affine1>))"] * 3,
    "independent(<name>, <name>, <any>)",
    "independent([<name>; <name>], <any>)",
    "Cov(<vector>, <vector>) = 0",
    "Cov(<affine1>, <affine2>) = 0 implies independent(<affine1>, <affine2>)",
    "E(<scalar1> <scalar2>) = E(<scalar1>) E(<scalar2>)",
    "<scalar1> ~ N(E(<scalar1>), Var(<scalar1>))",
    "[<name1>; <affine2>] ~ N(E([<name1>; <affine2>]), Var([<name1>; <affine2>]))",
    "<affine> ~ N(a, S)",
    "<scalar> ~ chi2(p)",
    "<name1>' P <name1> ~ chi2(rank(P))",
    "norm(<name>)^2 + norm(<name>)^2 ~ chi2(2 p)",
    "(<name1> - a)' pinv(Var(<name1>)) (<name1> - a) ~ chi2(p)",
    "E(<vector1> | <any>) = E(<vector1>)",
    "E(<vector1> | <any>) = <vector1>",
    "Var(<vector1> | <any>) = Var(<vector1>)",
    "E(E(<name1> | <name>) | <name2>) = E(<name1> | <name2>)",
    "E(<name1> | <name2>, <name>) = E(<name1> | <name2>)",
    "E(<scalar1> <name2> | <name3>) = <scalar1> E(<name2> | <name3>)",
    "E(<name1> | <name1> + <name2>) = E(<name2> | <name1> + <name2>)",
    "E(<name1> | <affine2>) = E(<name1>) + Cov(<name1>, <affine2>) pinv(Var(<affine2>)) (<affine2> - E(<affine2>))",
    "<affine1> | <name2> ~ N(E(<affine1> | <name2>), Var(<affine1> | <name2>))",
    "<affine1> | <name2> ~ N(E(<affine1> | <name2>), E(Var(<affine1> | <name2>)))",
    "E(f(<name>)) = E(f(<name>))",
    "E((a' (<affine1> - E(<affine1>)))^4) = 3 (a' Var(<affine1>) a)^2",
    "E((<name1> - E(<name1>)) norm(<name2> - E(<name2>))^2) = 0",
    "jacobian(<smooth1>, t) = jacobian(<smooth1>, t)'",
    "jacobian(<smooth1> + <smooth2>, t) = jacobian(<smooth1>, t) + jacobian(<smooth>, t)",
    "hessian((<level1>)^2, t) = 2 <level1> hessian(<level1>, t) + 2 grad(<level1>, t) grad(<level>, t)'",
    "grad(a' <smooth1>, t) = jacobian(<smooth1>, t) a",
]


@dataclass
class Draft:
    lines: list[str]
    is_true: bool  # by construction

    def text(self):
        return "\n".join(self.lines)

    def claim(self):
        claim = read_claims(self.text(), "random.claims", Path()).sections[-1].items[-1]
        return claim._replace(links=(Link(claim.statement, claim.place),))


def random_claim(seed):
    random, kept = Random(seed), {}

    def filled(text):
        return re.sub(r"<([a-z]+)(\d?)>", filling, text)

    def filling(match):
        found = filled(random.choice(KINDS[match[1]]))
        return kept.setdefault(match[0], found) if match[2] else found

    is_true = random.random() < 0.35
    statement = filled(random.choice(THEOREMS if is_true else GUESSES))
    hypotheses = {}
    for hypothesis in random.sample(HYPOTHESES, random.choice((0, 1, 2, 3, 3, 4))):
        subject = re.match(r"independent|[^~|=]*", hypothesis)[0].strip()  # Two laws of one name seldom agree.
        hypotheses[subject] = f"assume {hypothesis}"
    lines = [*hypotheses.values(), f"claim {statement}"]
    used = set(re.findall(r"\b[A-Za-z]\b|\bu(?=_)", " ".join(lines)))
    declarations = [
        line for line in CONSTANTS.splitlines() if used & set(re.findall(r"[A-Za-z]", line.split(":")[0][4:]))
    ]
    return Draft(["let p, n : dimension", *declarations, *lines], is_true)
