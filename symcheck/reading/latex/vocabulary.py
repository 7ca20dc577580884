"""The LaTeX commands and English phrases that formulas may hold, by what they do."""

from symcheck.documents.vocabulary import LAYOUTS as LAYOUTS
from symcheck.reading import tokens
from symcheck.terms.shapes import FUNCTIONS


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _table(**meanings: str) -> dict[str, str]:
    return {command: meaning for meaning, names in meanings.items() for command in _commands(names)}


def _spellings(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split()}


# Letters run together into words in the fonts "upright", "italic" and "text" only.
FONTS = _table(
    bold="mathbf boldsymbol bm pmb mathbfit symbf symbfit symbfup bold Bold boldmath textbf vec overrightarrow "
    "underline mathbold vv overrightharpoon utilde undertilde vb",
    upright="mathrm mathsf mathtt operatorname operatornamewithlimits mathup symup",
    italic="mathit",
    blackboard="mathbb mathds mathbbm Bbb",
    plain="mathcal mathscr mathfrak mathnormal mathsfit",
)
FONT_SWITCHES = _table(bold="bf bfseries", upright="rm sf tt", plain="cal it mit")
TEXT = frozenset(_commands("text textrm textit textsf texttt textnormal textup textsc textsl emph mbox hbox"))
ACCENTS = _table(bar="bar overline widebar", hat="hat widehat", tilde="tilde widetilde", dot="dot", check="check")
GAPS = {
    **dict.fromkeys(_commands(", : > thinspace medspace"), 1),
    **dict.fromkeys([*_commands("; thickspace enspace enskip space"), "\\ ", "~", "\u00a0"], 2),
    **dict.fromkeys(_commands("quad qquad hfill"), 3),
}
IGNORED = frozenset(
    _commands(
        "! / - displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag negthinspace "
        "negmedspace negthickspace allowbreak nobreak relax protect strut mathstrut qedhere qed displaybreak hline "
        "hdashline centering small footnotesize scriptsize tiny normalsize large Large LARGE huge Huge xspace "
        "delimsize pause blacksquare square Box checkmark expandafter long global allowdisplaybreaks m@th"
    )
    + list("\u200b\u2060\u2061\u2062\ufeff")
)
# Commands with so many arguments to pass over. What follows them is read as if they were not there.
PASSED_OVER = {
    **dict.fromkeys(_commands("mathop mathord mathbin mathrel mathinner mathopen mathclose ensuremath lefteqn"), 0),
    **dict.fromkeys(_commands("shoveleft shoveright mathclap mathllap mathrlap Aboxed smashoperator"), 0),
    **dict.fromkeys(_commands("color textcolor vphantom vspace class cssId style href noalign cline index"), 1),
    **dict.fromkeys(_commands("overset stackrel htmlClass htmlId footnote marginpar raisetag"), 1),
    **dict.fromkeys(_commands("raisebox scalebox tikzmark"), 1),
    "\\setlength": 2,
}
KERNS = frozenset(_commands("kern mkern hskip mskip"))  # a length follows, without braces
OVERLAYS = frozenset(_commands("alert structure uncover visible onslide"))  # beamer's, for what ends up shown
# Decorations that show a part as one thing, without being brackets.
MARKERS = frozenset(_commands("underbrace overbrace underbracket overbracket boxed cancel bcancel xcancel smash"))
FRACTIONS = frozenset(_commands("frac dfrac tfrac cfrac nicefrac sfrac"))
SIZES = {f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("l", "r", "m", "")}
SIZES |= {"\\left": "l", "\\right": "r", "\\mleft": "l", "\\mright": "r", "\\middle": "m"}

LETTERS = {f"\\{prefix}{name}": name for name in {*tokens.GREEK.values(), "ell"} for prefix in ("", "var", "up")}
LETTERS |= {command: command[1:] for command in _commands("varepsilon vartheta varphi varrho varsigma")}
OPERATOR_NAMES = frozenset(_commands("det exp log ln sin cos tan arccos arctan max min sup inf arg"))

SIGNS = tokens.SIGNS | _spellings(
    {
        "<=": r"\le \leq \leqslant \leqq",
        ">=": r"\ge \geq \geqslant \geqq",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq",
        "=": r"\equiv ≡",
        ":=": r"\coloneqq \coloneq \triangleq \defeq \eqdef ≔ ≜",
        "=:": r"\eqqcolon",
        "~=": r"\approx \simeq \approxeq \cong \thickapprox",
        "\\succeq": r"\succeq \succcurlyeq ⪰ ≽",
        "\\preceq": r"\preceq \preccurlyeq ⪯ ≼",
        "\\succ": r"\succ ≻",
        "\\prec": r"\prec ≺",
        "\\perp": r"\perp \bot ⊥ ⟂",
        "in": r"\in ∈",
        "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        "and": r"\land \wedge \& ∧",
        "or": r"\lor \vee ∨",
        "not": r"\neg \lnot ¬",
        "\\for": r"\forall ∀",
        "\\then": r"\therefore ∴",
        "\\cdot": r"\cdot \cdotp \bullet \centerdot \vdot · ⋅ ∙ •",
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
RELATIONS = frozenset(
    ("=", "!=", "<", "<=", ">", ">=", "~=", ":=", "=:", "in", "is", "\\doteq", "\\perp")
    + ("\\succeq", "\\preceq", "\\succ", "\\prec")
)
INDEX_LETTERS = ("i", "j", "k", "l", "ell")
ARROWS = ("implies", "iff")
CONNECTIVES = frozenset((*ARROWS, "and", "or"))
INFIX = frozenset(("+", "-", "+-", "-+", "*", "×", "/", "\\cdot", "⊗", "⊙"))
# Commands that are known, but say something that is no claim of linear algebra.
BEYOND = frozenset(
    _commands(
        "to rightarrow longrightarrow leftarrow gets mapsto sim propto int iint lim subset subseteq cup cap exists "
        "binom ll gg notin oplus Pr lfloor lceil arcsin sinh cosh tanh cot ker dim Leftarrow impliedby"
    )
)

WITH_ARGUMENT = frozenset(("alignat", "xalignat", "alignedat", "array", "subarray", "IEEEeqnarray", "empheq"))
MATRICES = frozenset(
    bracket + name for bracket in ("", "p", "b", "B", "v", "V") for name in ("matrix", "smallmatrix", "NiceMatrix")
)

FUNCTION_NAMES = {name: name for name in (*FUNCTIONS, "data", "indicator", "ones", "zeros")} | _spellings(
    {
        "tr": "Tr trace Trace Sp Spur",
        "det": "Det",
        "rank": "rk Rank rg Rang",
        "diag": "Diag",
        "vec": "Vec",
        "log": "ln",
        "acos": "arccos",
        "atan": "arctan",
        "Var": "var VAR",
        "Cov": "COV",
        "Corr": "cor Cor",
        "sd": "sd SD std",
        **{name: name for name in ("max", "min", "sup", "inf", "argmax", "argmin")},
    }
)

PHRASES = {
    phrase: meaning
    for meaning, phrases in {
        "and": "and",
        "or": "or",
        "not": "not",
        "implies": "implies|implies that",
        "iff": "iff|if and only if",
        "\\for": "for|for all|for every|for each|for any|if|when|whenever|provided|provided that|where|with|assuming",
        "\\st": "s.t|s. t|st|subject to|such that|subj. to",
        "\\then": "so|so that|hence|thus|then|therefore|i.e|that is|and so|and hence|and thus|and therefore|while",
        "otherwise": "otherwise|else",
    }.items()
    for phrase in phrases.split("|")
}
REASON_WORDS = frozenset(("since", "because", "by", "as", "using", "use", "from", "see", "via", "recall", "∵"))
CONDITION_WORDS = frozenset(("if", "for", "when", "whenever", "provided", "assuming", "unless", "only", "up"))
