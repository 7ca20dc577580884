"""The environments, macros and directives that a walk through a document has to know."""

import re

DISPLAYS = frozenset(
    ("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath", "xalignat")
    + ("IEEEeqnarray", "empheq")
)
LAYOUTS = DISPLAYS | {"aligned", "alignedat", "split", "gathered", "multlined", "subequations", "subarray"}
UNREAD_DISPLAYS = frozenset(("xxalignat", "numcases", "subnumcases", "darray", "mathpar", "mini", "maxi", "argmini"))
VERBATIM = frozenset(("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "alltt"))
# Any other name is taken for a directive that holds prose: extensions of Sphinx add those all the time.
CODE_DIRECTIVES = re.compile(
    r"\.|(code(-\w+)?|sourcecode|literalinclude|parsed-literal|raw|eval-rst|doctest|test\w+|jupyter-\w+|plot|mermaid"
    r"|graphviz|dot|tikz|i?python3?|r|julia|ojs|bash|sh|sql|stan|rcpp|cpp|c|js|css|octave|matlab)$",
    re.IGNORECASE,
)
HEADINGS = {
    f"\\{name}": level
    for level, name in enumerate(("part", "chapter", "section", "subsection", "subsubsection", "paragraph"))
} | {"\\frametitle": 5}
# These take a folder and a file.
IMPORTS = frozenset(f"\\{sub}{name}" for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom"))
INPUTS = IMPORTS | {
    "\\input",
    "\\include",
    "\\InputIfFileExists",
    "\\subfile",
    "\\subfileinclude",
    "\\includestandalone",
}
PACKAGES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}

# What these mean where the document does not say: they come from packages, or from a site's MathJax settings.
CUSTOMARY_MACROS = r"""
\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert
\def\tr{\mathrm{tr}} \def\Tr{\mathrm{tr}} \def\trace{\mathrm{tr}} \def\rank{\mathrm{rank}} \def\diag{\mathrm{diag}}
\def\argmax{\mathrm{argmax}} \def\argmin{\mathrm{argmin}} \def\Var{\mathrm{Var}} \def\Cov{\mathrm{Cov}}
\def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\T{\top} \def\transpose{\top} \def\because{\text{because }}
\def\dd{\mathrm{d}} \def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\Bqty#1{\{#1\}} \def\mathpalette#1#2{#1\relax{#2}}
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\colorbox#1#2{\text{#2}} \def\fbox#1{\text{#1}} \def\bbox[#1]#2{\boxed{#2}}
\def\mathchoice#1#2#3#4{#1} \def\discretionary#1#2#3{#3} \def\mspace#1{\,} \def\renewcommand#1#2{}
\def\cr{\\} \def\newline{\\} \def\MoveEqLeft{} \def\substack#1{\begin{subarray}{c}#1\end{subarray}}
\def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}} \def\matrix#1{\begin{matrix}#1\end{matrix}} \def\eqalign#1{#1}
"""
# LaTeX makes an environment of two commands, which authors use in environments of their own.
CUSTOMARY_MACROS += "".join(
    rf"\def\{name}{{\begin{{{name}}}}} \def\end{name}{{\end{{{name}}}}}" for name in sorted(DISPLAYS)
)
