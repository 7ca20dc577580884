"""The LaTeX commands and English phrases that formulas may hold, by what they do."""

import re

from symcheck.syntax import plain_tokens
from symcheck.syntax.words import LOOSE_PRODUCTS, spellings


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _table(**meanings: str) -> dict[str, str]:
    return {command: meaning for meaning, names in meanings.items() for command in _commands(names)}


# Letters run together into words in the fonts "upright", "italic" and "text" only.
FONTS = _table(
    bold="mathbf boldsymbol bm pmb mathbfit symbf symbfit symbfup bold Bold boldmath textbf vec overrightarrow "
    "mathbold vv overrightharpoon utilde undertilde vb",
    upright="mathrm mathsf mathtt operatorname operatornamewithlimits mathup symup",
    italic="mathit",
    plain="mathnormal mathsfit",
    bb="mathbb mathds mathbbm Bbb",
    cal="mathcal",
    scr="mathscr",
    frak="mathfrak",
    under="underline",
)
ALPHABETS = ("bb", "cal", "scr", "frak", "under")  # fonts in which a letter may well be another name
FONT_SWITCHES = _table(bold="bf bfseries", upright="rm sf tt", plain="it mit", cal="cal")
TEXT = frozenset(_commands("text textrm textit textsf texttt textnormal textup textsc textsl emph mbox hbox"))
ACCENTS = _table(bar="bar overline widebar", hat="hat widehat", tilde="tilde widetilde", dot="dot", check="check")
ACCENTS |= _table(ring="mathring", ddot="ddot", breve="breve")
GAPS = {
    **dict.fromkeys(_commands(", : > thinspace medspace"), 1),
    **dict.fromkeys([*_commands("; thickspace enspace enskip space"), "\\ ", "~", "\u00a0"], 2),
    **dict.fromkeys(_commands("quad qquad hfill blacksquare square Box checkmark"), 3),
}
# Layout, with the number of arguments that go with it. What follows is read as if it were not there.
LAYOUT = {
    **dict.fromkeys("$\u200b\u2060\u2061\u2062\ufeff", 0),
    **dict.fromkeys(
        _commands(
            "! / - displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag negthinspace "
            "negmedspace negthickspace allowbreak nobreak relax protect strut mathstrut qedhere qed displaybreak "
            "hline hdashline centering small footnotesize scriptsize tiny normalsize large Large LARGE huge Huge "
            "xspace delimsize pause expandafter long global allowdisplaybreaks m@th mathop mathord mathbin mathrel "
            "mathinner mathopen mathclose ensuremath lefteqn shoveleft shoveright mathclap mathllap mathrlap Aboxed "
            "smashoperator"
        ),
        0,
    ),
    **dict.fromkeys(_commands("color textcolor vphantom vspace class cssId style href noalign cline index"), 1),
    **dict.fromkeys(_commands("htmlClass htmlId raisetag raisebox scalebox tikzmark"), 1),
    "\\setlength": 2,
}
KERNS = _commands("kern mkern hskip mskip")  # a length follows, without braces
OVERLAYS = _commands("alert structure uncover visible onslide")  # beamer's, for what ends up shown
# Decorations that show a part as one thing, without being brackets.
MARKERS = _commands("underbrace overbrace underbracket overbracket boxed cancelto cancel bcancel xcancel smash")
FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac binom dbinom tbinom")
REFERENCES = _commands("eqref ref cref Cref autoref cite textcircled")
SIZES = {f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("l", "r", "m", "")}
SIZES |= {"\\left": "l", "\\right": "r", "\\mleft": "l", "\\mright": "r", "\\middle": "m"}

LETTERS = {f"\\{prefix}{name}": name for name in {*plain_tokens.GREEK.values(), "ell"} for prefix in ("", "up")}
VARIANTS = tuple("var" + name for name in plain_tokens.GREEK.values())
LETTERS |= {"\\" + name: name for name in VARIANTS}
OPERATOR_NAMES = _commands(
    "det exp log ln sin cos tan arccos arctan max min sup inf arg ker dim sinh cosh tanh cot sec csc"
)
INDEX_LETTERS = ("i", "j", "k", "l", "ell")

# These are known, but say something that is no claim of linear algebra.
OTHER_RELATIONS = _commands("to gets mapsto propto ll gg impliedby")
BEYOND = frozenset(OTHER_RELATIONS + _commands("int iint lim cup setminus binom oplus Pr lfloor lceil arcsin"))
SIGNS = {command: command for command in BEYOND} | plain_tokens.SIGNS
SIGNS |= spellings(
    {
        "<=": r"\le \leq \leqslant \leqq",
        ">=": r"\ge \geq \geqslant \geqq",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq",
        ":=": r"\coloneqq \coloneq \triangleq \defeq \eqdef ≔ ≜",
        "=:": r"\eqqcolon",
        "~=": r"\approx \simeq \approxeq \cong \thickapprox",
        "\\succeq": r"\succeq \succcurlyeq ⪰ ≽",
        "\\preceq": r"\preceq \preccurlyeq ⪯ ≼",
        "\\succ": r"\succ ≻",
        "\\prec": r"\prec ≺",
        "\\perp": r"\perp \bot ⊥ ⟂",
        "\\indep": r"\indep \Perp \upmodels \Vbar ⫫",
        "\\sim": r"\sim \thicksim ∼",
        "in": r"\in ∈",
        "not in": r"\notin ∉",
        "subset": r"\subseteq \subseteqq \subset ⊆ ⊂",
        "\\subsetneq": r"\subsetneq \subsetneqq ⊊",
        "not subset": r"\nsubseteq ⊈",
        "not <": r"\nless ≮",
        "not >": r"\ngtr ≯",
        "not <=": r"\nleq \nleqslant ≰",
        "not >=": r"\ngeq \ngeqslant ≱",
        "not \\succeq": r"\nsucceq",
        "not \\succ": r"\nsucc",
        "\\supset": r"\supseteq \supset ⊇ ⊃",
        "\\cap": r"\cap ∩",
        "\\to": r"\rightarrow \longrightarrow →",
        "\\gets": r"\leftarrow \longleftarrow ←",
        "\\impliedby": r"\Leftarrow \Longleftarrow ⇐",
        "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        "and": r"\land \wedge \& ∧",
        "or": r"\lor \vee ∨",
        "not": r"\neg \lnot ¬",
        "\\forall": r"\forall ∀",
        "\\exists": r"\exists ∃",
        "\\then": r"\therefore ∴",
        "\\cdot": r"\cdot \cdotp \centerdot \vdot · ⋅ ∙",
        "*": r"\ast \star \* ∗",
        "×": r"\times",
        "/": r"\div \slash",
        "+-": r"\pm",
        "-+": r"\mp ∓",
        "⊗": r"\otimes",
        "⊙": r"\odot \circ ∘",
        "...": r"\dots \ldots \cdots \dotsb \dotsc \dotsm \vdots \ddots \hdots ⋯ ⋮ ⋱",
        "'": r"\prime",
        "\\top": r"\top \intercal ⊤ ⊺",
        "†": r"\dagger \dag",
        "\\sum": r"\sum ∑",
        "\\prod": r"\prod ∏",
        "\\partial": r"\partial ∂",
        "\\nabla": r"\nabla \grad \triangledown \bigtriangledown ∇",
        "\\infty": r"\infty ∞",
        "\\doteq": r"\doteq",
        "#": r"\#",
        "%": r"\%",
        ":": r"\colon",
        "(": r"\lparen \lgroup",
        ")": r"\rparen \rgroup",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "\\{": r"\{ \lbrace",
        "\\}": r"\} \rbrace",
        "\\langle": r"\langle \lang ⟨ 〈",
        "\\rangle": r"\rangle \rang ⟩ 〉",
        "|": r"\vert \mid ∣",
        "||": r"\| \Vert \parallel ‖ ∥",
        "<|": r"\lvert",
        "|>": r"\rvert",
        "<||": r"\lVert",
        "||>": r"\rVert",
    }
)
ORDERS = ("<", "<=", ">", ">=")
RELATIONS = frozenset(("=", "!=", *ORDERS, "~=", ":=", "=:", "in", "not in", "is", "subset", *OTHER_RELATIONS))
RELATIONS |= set(_commands("doteq perp indep sim succeq preceq succ prec supset subsetneq"))
NEGATED = {sign: "not " + sign for sign in ("in", "subset", *ORDERS, *_commands("perp indep succeq preceq succ prec"))}
NEGATED["="] = "!="
RELATIONS |= set(NEGATED.values())
ARROWS = ("implies", "iff")
TIMES = ("\\cdot", "*", "×", "/")
INFIX = frozenset(("+", "-", "+-", "-+", *TIMES, *LOOSE_PRODUCTS))
BRACKETS = ("(", "[", "\\{")
CLOSING = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "<|": "|>", "<||": "||>", "\\langle": "\\rangle"}
CLOSING |= {"\\begin": "\\end"}

WITH_ARGUMENT = ("alignat", "xalignat", "alignedat", "array", "subarray", "IEEEeqnarray", "empheq")
MATRICES = frozenset(
    bracket + name for bracket in ("", "p", "b", "B", "v", "V") for name in ("matrix", "smallmatrix", "NiceMatrix")
)

EXISTENTIALS = ("\\exists", "\\some")  # the first stands before its statement, and the second after it
QUANTIFIERS = ("\\forall", *EXISTENTIALS)
QUALIFIERS = (*QUANTIFIERS, "\\for", "\\if", "\\where")
PHRASES = {
    phrase: meaning
    for meaning, phrases in {
        "and": "and",
        "or": "or|unless",
        "not": "not",
        "implies": "implies|implies that|only if",
        "iff": "iff|if and only if",
        "\\forall": "for all|for every|for each|for any",
        "\\exists": "there exists|there exist|there is|there are",
        "\\indep": "is independent of",
        "\\perp": "is orthogonal to|is perpendicular to",
        "\\some": "for some|for at least one",
        "\\for": "for",
        "\\if": "if|when|whenever|provided|provided that|assuming|at|as long as",
        "\\where": "where|with",
        "\\st": "s.t|s. t|st|subject to|such that|subj. to",
        "\\then": "so|so that|hence|thus|then|therefore|i.e|that is|and so|and hence|and thus|and therefore|while",
        "otherwise": "otherwise|else",
    }.items()
    for phrase in phrases.split("|")
}
# Words beside a step: those that open a reason, that may restrict the step, that plainly change it, that name a
# method or an equation, and that describe a value.
REASON = re.compile(
    r"\W*(since|because|by|using|use|from|see|via|recall)\b|\W*∵|"
    r"\W*as\b(?! long| soon|.*(\\to|→|infty|\b(tends|grows|goes|approaches|increases|becomes|gets)\b))"
)
CONDITION = re.compile(
    r"\W*(for(?! any| all| every)|as|at|in|on|under|with|where|given|assume|suppose|let|take|mod|modulo|plus|minus|"
    r"otherwise|else)\b|.*\b(if|when|whenever|provided|assuming|unless|only|except|case|up to|in general|approx\w*|"
    r"\w+ order|i\.?i\.?d|neglect\w*|ignor\w*|false|wrong|lineari[sz]\w+|asymptotic\w*|limit|truncated|rounded)\b|"
    r".*\b(typically|usually|generally|omit\w*|drop\w*|discard\w*|a constant)\b|"
    r"\W*(law|distr?|distribution|sym|set|want|require)\W*$"
)
FURTHER_CLAIM = re.compile(r"\bequality (if|iff|only|when|holds|for|at|exactly)\b")
CHANGE = re.compile(r"\W*(if|for|when\w*|provided|assuming|unless|only)\b|.*\b(in general|up to)")
METHOD = re.compile(
    r"^\W*(\w{0,3}[\W\d]*|\S*[:\d]\S*|for (any|all|every) \w+)\W*$|def|expan|linear|cyclic|symmetry|identity|rule|law|"
    r"theorem|lemma|equation|inequality|formula|propert|substitut|simplif|factor|distribut|rearrang|cancel|collect|"
    r"multipl|norm\b|trivial|trace|transpos|algebra|step|above|cauchy|pythagoras|jensen|q\.?e\.?d"
)
# Each description, with the signs of which a formula must hold one if it is to say the same.
RESTATING = {
    r"symmetric|hermitian|skew": ("\\top", "T", "'"),
    r"ortho|perpendic|normali[sz]|\bunit(ary)?\b": ("\\top", "T", "'", "<||", "\\langle", "\\perp", "\\cdot", "\\sum"),
    r"invertible|singular|full.(column.|row.)?rank": ("det", "<|", "rank", "-"),
    r"definite|\bp?s?p[sd]+\b": ("\\succ", "\\succeq", ">", ">="),
    r"positive|negative|zero|small|large": (*ORDERS, "!=", "0", "\\zeros"),
    r"idempotent|project(ion|or)\b(?! onto| of| theorem)|commut|equal|constant": ("=",),
    r"uncorrelated|cent[er]+d": ("0", "\\zeros"),
    r"\bind(ep\w*)?\b": ("\\indep", "\\independent"),
    r"diagonal|triangular|rotation|reflection|permutation|stochastic|isometr|nilpotent|toeplitz|\binteger|binary|"
    r"bernoulli|gaussian|\bnormal(ly)?\b(?! eq)|uniform|poisson|probabilit(y|ies)\W*$|\b(variables?|weights)\W*$": (),
}
DESCRIPTION = re.compile("|".join(RESTATING))
