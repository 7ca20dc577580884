"""Small pages with no declarations, and the verdict on each of their steps."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.cli import main
from symcheck.referee import cues

P, G, U, R, E = "proved", "given", "unchecked", "refuted", "error"
SLIP = r"$$ (a + b)^2 = (a + b)(a + b) = a^2 - 2ab + b^2 $$"


def verdicts(folder, text, name="page.md"):
    (folder / name).write_text(text, encoding="utf-8")
    return [verdict for claim in symcheck.check(folder / name) for verdict in claim.steps]


def run(*words):
    return CliRunner().invoke(main, ["check", *map(str, words)])


SOUND = {
    "a power that is called g": (r"$$ c = (t^g)^2 = t^g t^g = t^{2g} $$", [G, P, P]),
    "a delta that is a factor": (r"$$ c = \frac{\delta t^2}{\delta t} = t $$", [G, P]),
    "numbered vectors": (r"$$ c = (w^1)^T w^2 = (w^2)^T w^1 $$", [G, P]),
    "primes beside another mark of the transpose": (
        r"With $B^T$ and $$ c = (X' X)^{-1} X' X z = z $$",
        [G, P],
    ),
    "a generalised inverse": (r"$$ V = (K^T K)^g C (K^T K)^{gT} = (K^T K)^g C ((K^T K)^g)^T $$", [G, P]),
    "deltas in a derivative": (r"$$ \frac{\delta \log t^2}{\delta t} = \frac{2}{t} $$", [P]),
    "a side that brings in a name": (
        r"Let $z = (a, b)^T$ and $c^T = r^T X$. So $$ a + b = c^T z = (1, 1) (a, b)^T $$",
        [G, G, G, P],
    ),
    "a cross term that vanishes": (r"$$ c = (u - v)^T (u - v) = v^T v - u^T u $$", [G, U]),
    "a chain": (r"$$ \|u - v\|^2 = (u - v)^T (u - v) = u^T u - 2 u^T v + v^T v $$", [P, P]),
    "an inline hypothesis": (r"Let $Q^T Q = I$. Then $$ \|Q z\|^2 = z^T Q^T Q z = z^T z $$", [G, P, P]),
    "rows": (r"Suppose $$ G^T G c = G^T r $$ Hence $$ c = (G^T G)^{-1} G^T r $$", [G, P]),
    "a property in words": (r"As $K$ is symmetric, $$ \nabla_z z^T K z = 2 K z $$", [P]),
    "a property that is not said": (r"So $$ \nabla_z z^T K z = 2 K z $$", [U]),
    "moments": (r"$$ \mathrm{Var}(c Z + d) = c^2 \mathrm{Var}(Z) $$", [P]),
    "dots": (r"$$ \sum_{i=1}^m t_i^2 = t_1^2 + t_2^2 + \dots + t_m^2 $$", [P]),
    "a superscript index": (r"$$ \sum_{i=1}^m (t^{(i)} - c) = \sum_{i=1}^m t^{(i)} - m c $$", [P]),
    "an index set": (r"$$ \sum_{j \in S} c (t_j + 1) = c \sum_{j \in S} t_j + \sum_{j \in S} c $$", [P]),
    "two index sets": (r"$$ \sum_{j \in S} t_j = \sum_{j \in T} t_j $$", [G]),
    "an integral": (r"$$ \int c f(t) \, dt = c \int f(t) \, dt $$", [P]),
    "the variable of an integral": (r"$$ \int t f(t) \, dt = t \int f(t) \, dt $$", [G]),
    "an unknown function": (r"$$ f(a + b) = f(b + a) $$ and $$ f(a + b) = f(a) + f(b) $$", [P, G]),
    "laws": (r"$$ z \sim N(A 0_n + m, A I A^T) \sim N(m, A A^T) $$", [G, P]),
    "capitals do not commute": (r"$$ A B = B A $$", [G]),
    "a prime is no transposed number": (r"$$ u' = u $$", [G]),
    "a new example": (r"Take $$ f(t) = t^2 $$ Now take $$ f(t) = t^3 $$", [G, G]),
    "a system": (r"$$ \begin{aligned} s + t &= 1 \\ s - t &= 1 \end{aligned} $$", [G, U]),
    "dots for a side": (r"$$ s = \dots $$ and $$ t = \dots $$ So $$ s = t $$", [G, G, G]),
    "a chain over two displays": (r"$$ c = a (a + 1) $$ $$ = a^2 + a $$", [G, P]),
    "orders of growth": (r"$$ c = O(2 n) = O(n) $$", [G, U]),
    "a differential": (r"$$ c = d(u^T u) = 2 u^T du $$", [G, P]),
    "an idempotent matrix": (r"$$ S = G^T H G = G^T H^T H G $$", [G, U]),
    "a sum that ends at the rank": (r"$$ c = \sum_{i=1}^m t_i = \sum_{i=1}^r t_i $$", [G, U]),
    "a hypothesis stated twice": (r"Suppose $$ G c = r $$ Again let $$ G c = r $$", [G, G]),
    "set to zero": (
        r"Let $$ g(t) = (c-t)^2 $$ So $$ \frac{dg(t)}{dt} = 2t-2c $$ Set $$ \frac{dg(s)}{dt} = 0 $$ So $$ s = c $$",
        [G, P, G, P],
    ),
    "cross terms that vanish": (r"$$ c = u^T u + u^T v + v^T u + v^T v = u^T u + v^T v $$", [G, U]),
    "a primed name": (r"Let $$ K = A B $$ Then $$ K' = A' B' $$", [G, U]),
    "blocks that add up": (
        r"Let $G \in \mathbb{R}^{m \times m}$ and $H \in \mathbb{R}^{r \times r}$. "
        r"Put $$ Z = G \begin{pmatrix} H & 0 \\ 0 & 0 \end{pmatrix} $$",
        [G],
    ),
    "a warning": (r"It is not true that $$ c = (a + b)^2 = a^2 - 2ab + b^2 $$", [G, U]),
    "a size that is not stated": (r"$$ c = \mathrm{tr}(K^{-1} K) = \mathrm{tr}(I_n) = n $$ of $K^T$", [G, P, P]),
    "the first law of a chain": (
        r"Let $$ z \sim N(m, K) $$ Then $$ u = G z + c \sim N(G m + c, G K G^T) $$",
        [G, G, P],
    ),
    "a law of two random terms": (r"Let $z \sim N(m, v)$, $e \sim N(0, w)$. So $$ z + e \sim N(m, v) $$", [G, G, U]),
    "a law by its deviation": (r"Let $z \sim N(m, \sigma)$. So $$ c z \sim N(c m, c \sigma) $$", [G, U]),
    "a usual density": (r"$$ \mathrm{Poi}(k; r) = \frac{e^{-r} r^k}{k!} $$", [P]),
    "a proportion": (r"$$ p(t) = c e^{-(t - m)^2} \propto e^{-t^2 + 2 t m} $$", [G, P]),
    "a constant": (r"$$ g(t) = (t - m)^2 = t^2 - 2 t m + \mathrm{const} $$", [G, P]),
    "a best point": (r"$$ s = \arg\max_t -\frac{1}{2} (t - m)^2 + c = \arg\min_t (m - t)^2 $$", [G, P]),
    "a monotone objective": (r"$$ s = \arg\min_t (t - m)^4 = \arg\min_t (t - m)^2 $$", [G, U]),
    "a sign repeated at a line break": (r"\begin{multline} c = a (a + 1) = \\ = a^2 + a \end{multline}", [G, P]),
    "an entry": (r"$$ (G^T H)_{ij} = \sum_k G_{ki} H_{kj} $$", [P]),
    "a listed set": (r"$$ \sum_{t \in \{1, 2\}} c t = 3 c $$", [P]),
    "terms beside dots": (r"$$ c + t_1 + \dots + t_{m-1} + t_m = c + \sum_{i=1}^m t_i $$", [P]),
    "the less likely reach": (r"$$ c = a / b t = \frac{a t}{b} $$", [G, P]),
    "a function by its bare name": (
        r"Let $$ g(s, t) = s t^2 $$ So $$ \frac{\partial g}{\partial t} = 2 s t $$",
        [G, P],
    ),
    "a second derivative": (r"$$ c = \frac{\partial^2}{\partial t^2} t^3 = 6 t $$", [G, P]),
    "the chain rule": (r"$$ c = \frac{d \log g(t)}{dt} = \frac{1}{g(t)} \frac{d g(t)}{dt} $$", [G, P]),
    "a mean under a law": (r"$$ c = \mathbb{E}_{z \sim q}[a g(z)] = a \mathbb{E}_{z \sim q}[g(z)] $$", [G, P]),
    "a new name in a row": (r"As $$ w = 1 $$ Hence $$ g = h w $$ for $g$ and $h$", [G, G]),
    "rounding": (r"$$ c = 2 / 3 = 0.67 $$", [G, U]),
    "an adjoint": (r"$$ M = (G K)^H = K^H G^H $$", [G, P]),
    "a factor that may be 1": (r"$$ c = v (a + b) = a + b $$", [G, U]),
    "a name that may equal another": (r"For equal $a$ and $b$, $$ c = 2 (a + b) = 4 a $$", [G, U]),
    "a mean that may be 0": (r"$$ c = E[(Z - E[Z])^2] = E[Z^2] $$", [G, U]),
    "orthonormal columns": (r"$$ c = z^T Q^T Q z = z^T z $$", [G, U]),
    "an inequality that may hold": (r"$$ c = a + b \le a b $$", [G, U]),
    "a factor before a bracket": (r"Let $p(0) = 1$. $$ c = p (1 - p) + p (n - m) = p (1 - p + n - m) $$", [G, G, P]),
    "the reach of a logarithm": (r"$$ c = \log a b (1 + a) = \log a + \log b + \log (1 + a) $$", [G, P]),
    "a minus after a summation sign": (r"$$ c = \sum_{i=1}^m - t_i = - \sum_{i=1}^m t_i $$", [G, P]),
    "two indices under one sign": (r"$$ c = \sum_{i,j=1}^m s_i s_j = (\sum_{1 \le i \le m} s_i)^2 $$", [G, P]),
    "all terms but one": (r"$$ c = \sum_i t_i = t_k + \sum_{i \neq k} t_i $$", [G, P]),
    "an index and a transpose in one script": (r"$$ c = u^{(i)T} v = v^T u^{(i)} $$", [G, P]),
    "strokes in a matrix": (
        r"$$ c = u^T \begin{bmatrix} | & | \\ v & w \\ | & | \end{bmatrix} = [u^T v, u^T w] $$",
        [G, P],
    ),
    "the product rule": (r"$$ c = p(a | b) = \frac{p(b | a) p(a)}{p(b)} $$", [G, P]),
    "a conditional mean": (r"$$ c = E[a Z + U | V] = a E[Z | V] + E[U | V] $$", [G, P]),
    "means under two laws": (r"$$ c = E_q[a Z] = a E_r[Z] $$", [G, U]),
    "a derivative that is set to zero in words": (
        r"$$ \nabla_z g(z) = 2 G^T G z - 2 G^T r $$ At the best point, $$ G^T G \hat{z} = G^T r $$",
        [U, P],
    ),
    "a derivative that is set to zero in the row above": (
        r"Let $$ g(t) = (c-t)^2 $$ So $$ \frac{dg(t)}{dt} = 2t-2c $$ Set it to zero: "
        r"\begin{align} \frac{dg(\hat{t})}{dt} &= 0 \\ 0 &= 2 \hat{t} - 2 c \end{align}",
        [G, P, G, P],
    ),
    "macros that are not defined": (r"$$ c = (\bx + \by)^\tp \bx = \bx^\tp \bx + \bx^\tp \by $$", [G, P]),
    "a macro whose name tells nothing": (r"$$ c = \foo (a + b) = \foo a - \foo b $$", [G, U]),
    "steps of an iteration": (r"$$ w^{t+1} = w^t - c w^t = (1 - c) w^t $$", [G, P]),
    "Kronecker's delta": (r"$$ c = \sum_{j=1}^m \delta_{ij} t_j = t_i $$", [G, P]),
    "what a condition fixes": (r"$$ c = E[X Y | X] = X E[Y | X] $$", [G, P]),
    "a projection": (r"$$ c = u^T P^T P u + v^T P v = u^T P u + v^T P v $$", [G, U]),
    "broadcasting": (
        r"Let $H \in \mathbb{R}^{m \times k}$, $c \in \mathbb{R}^{1 \times k}$ and $$ Z = H + c $$",
        [G],
    ),
}
SLIPS = {
    "a sign": (SLIP, [P, R]),
    "one finding for one slip": (r"$$ c = 2(a + b) = 2a + b = b + 2a $$", [G, R, P]),
    "an order": (r"$$ M = (A B)^T C = A^T B^T C $$", [G, R]),
    "a derivative of a definition": (r"Let $$ g(t) = (c - t)^2 $$ Then $$ \frac{d g(t)}{dt} = 2 (c - t) $$", [G, R]),
    "an index": (r"$$ c = \sum_{i=1}^m \sum_{j=1}^m s_i t_j = \sum_{i=1}^m \sum_{j=1}^m t_i s_i $$", [G, R]),
    "inside an unknown": (r"$$ c = f(2(a + b)) = f(2a + b) $$", [G, R]),
    "a theorem and its proof": (
        "**Theorem:** Then\n$$ g = a^2 + b $$\n**Proof:** We define\n$$ g = a \\cdot a - b = a^2 - b $$",
        [R, G, P],
    ),
    "a proof whose end is not checked": (
        "**Theorem:** Then\n$$ g = a^2 + b $$\n**Proof:** We define\n$$ g = h(a, b) = a^2 - b $$",
        [R, G, R],
    ),
    "a side that the chain does not need": (r"$$ c = (a + b)^2 = a^2 + b^2 = (b + a)(a + b) $$", [G, R, U]),
    "a missing factor": (r"$$ c = v (a + b) = v a + b $$", [G, R]),
    "a missing term": (r"$$ c = b (a + b + t) = b (a + t) $$", [G, R]),
    "one name for another": (r"$$ c = (a + b)(a - b) + b = a^2 - a^2 + b $$", [G, R]),
    "a sign and an index": (r"$$ c = 2 (s_i - t_j) u = (t_i - s_j) \cdot 2 u $$", [G, R]),
    "an index outside its sum": (r"$$ c = \sum_{i=1}^m t_i = \sum_{i=1}^{m-1} t_i + t_i $$", [G, R]),
    "the variable of a sum": (r"$$ c = \sum_i s_i + \sum_j t_j h = \sum_i s_i + \sum_i t_j $$", [G, R]),
    "a term that breaks the dots": (r"$$ c = \sum_{i=1}^m s_i t_i = s_1 t_1 + s_2 t_1 + \dots + s_m t_m $$", [G, R]),
    "a last term that is the first": (r"$$ c = \sum_{i=1}^m g(i) = g(1) + \dots + g(1) $$", [G, R]),
    "arithmetic": (r"$$ c = 3 \cdot 7 + 4 \cdot 9 = 75 $$", [G, R]),
    "decimals": (r"$$ c = 0.5 \cdot 4 + 0.25 \cdot 8 = 2.5 $$", [G, R]),
    "a lost transpose": (r"For $z \in \mathbb{R}^m$, $$ c = \|2 z\|^2 = 4 z z $$", [G, E]),
    "a formula that is repeated": (r"$$ s = (G^T G)^{-1} G^T r $$ Text. $$ s = (G^T G) G^T r $$", [G, R]),
    "a name from nowhere": (r"With $w$, $$ c = \|u - v\|^2 = (u - v)^T (u - w) $$", [G, R]),
    "a coefficient": (r"$$ c = (t + 2)(t + 5) = t^2 + 3 t + 10 $$", [G, R]),
    "a density": (r"$$ N(t; m, v) = \frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(t - m)^2}{v}) $$", [R]),
    "a variance": (r"Let $z \sim N(m, v)$. So $$ c z \sim N(c m, c v) $$", [G, R]),
    "a sign in a proportion": (r"$$ p(t) = c e^{-(t - m)^2} \propto e^{-t^2 - 2 t m} $$", [G, R]),
    "the wrong extreme": (r"$$ s = \arg\max_t -(t - m)^2 = \arg\max_t (t - m)^2 $$", [G, R]),
    "an inequality": (r"$$ c = a^2 + b^2 \le 2 a b $$", [G, R]),
    "an argument": (
        r"Let $$ g(z) = z^T u $$ Then $$ c = t^T G u = g(G t) = (G^T t)^T u $$",
        [G, G, R, U],
    ),
    "a sign among undefined macros": (r"$$ c = (\bx - \by)^\tp \bx = \bx^\tp \bx + \bx^\tp \by $$", [G, R]),
    "a lost matrix": (r"$$ c = X^T (r - X z) = X^T r - X z $$", [G, R]),
    "a lost divisor": (r"$$ c = \frac{m (1 - t) - t n + t m}{t (1 - t)} = \frac{m - n t}{t} $$", [G, R]),
    "one vector for another": (r"$$ c = E[U - a V] = E[V] - a E[V] $$", [G, R]),
    "a derivative by an entry": (r"$$ \frac{\partial}{\partial z_k} \sum_{i=1}^m z_i^2 = z_k $$", [R]),
    "the product rule for differentials": (r"$$ d(u^T K u) = (du)^T K u - u^T K du $$", [R]),
    "a slip in Bayes' rule": (r"$$ c = p(a | b) = \frac{p(b | a) p(b)}{p(a)} $$", [G, R]),
    "a sign lost in solving": (r"$$ \nabla_z g(z) = 2 K z + 2 r $$ Set it to zero: $$ \hat{z} = K^{-1} r $$", [U, R]),
    "a remark on another step": (
        r"\begin{align} c &= (a + v)^2 && (v = b) \\ &= (a + b)^2 \\ &= a^2 - 2ab + b^2 \end{align}",
        [G, U, R],
    ),
    "one stated size, twice used": (
        r"Let $H \in \mathbb{R}^{m \times k}$." "\n" r"Let $c \in \mathbb{R}^m$. Put $$ z = H c $$ and $$ u = 2 H c $$",
        [E, U],
    ),
    "shapes": (r"Let $H \in \mathbb{R}^{m \times k}$ and $c \in \mathbb{R}^m$. Put $$ z = H c $$", [E]),
}


# Each of these is right, and looks like a slip in some reading.
INNOCENT = {
    "the trace of an identity": r"$$ c = tr(I - Z (Z^T Z)^{-1} Z^T) = tr(I) - tr(Z (Z^T Z)^{-1} Z^T) $$",
    "the rank of a Gram matrix": r"$$ k = \mathrm{r}(B^T) = \mathrm{r}(B^T B) $$",
    "data with dots": r"$$ m = 1 + 5 + 6 + 2 + \dots + 4 = n_1 1 + n_2 2 + \dots + n_6 6 $$",
    "the tower rule": r"$$ c = E[Z U] = E[Z E[U | Z]] $$",
    "two normal equations": r"$$ \sum_{i=1}^n (t_i - a - b z_i) = 0 $$ So $$ \sum_{i=1}^n z_i (t_i - a - b z_i) = 0 $$",
    "equal ranks": r"Let $X$ be orthonormal and $P = X (X^T X)^{-1} X^T$. $$ k = r(P) = r(X) $$",
    "information": r"Let $b \in \mathbb{R}^p$ and $X \in \mathbb{R}^{n \times p}$. $$ \mathbf{I}(b) = X^T X $$",
    "an intercept": r"Let $b \in \mathbb{R}^{p+1}$ and $z \in \mathbb{R}^p$. $$ s = b^T z $$",
    "a primed vector": r"Let $A \in \mathbb{R}^{n \times n}$, $z \in \mathbb{R}^n$ and $b = A z$. $$ A z' = b $$",
    "a unit": r"$$ G = 0.69 - 0.43 = 0.26 nats $$",
    "a row with spaces": r"$$ s = [1\ 2] \begin{bmatrix} 3 \\ 4 \end{bmatrix} = 11 $$",
    "centred data": r"$$ v = \sum_{i=1}^n (t_i - \bar{t})^2 = \sum_{i=1}^n t_i^2 $$",
    "group means": r"$$ c = \sum_{i=1}^n (t_i - \bar{t})^2"
    r" = \sum_{i=1}^n (\bar{t}_{c(i)} - \bar{t})^2 + \sum_{i=1}^n (t_i - \bar{t}_{c(i)})^2 $$",
    "bias and variance": r"$$ c = E[(\hat{g}(z) - g(z))^2] = E[\hat{g}(z) - g(z)]^2 + Var(\hat{g}(z)) $$",
    "a slash in a hypothesis": r"Let $a = m/k b$. Then $$ c = \frac{k}{m} a = \frac{k}{m} \frac{m}{k} b $$",
    "another loss": r"\begin{align} L(a) &= (a - t)^2 \\ L(a) &= |a - t| \end{align}",
    "another penalty": r"$$ J = r^2 + c \sum_{j=1}^m |w_j| $$ So $$ J = r^2 + c \sum_{j=1}^m |w_j|^2 $$",
    "a derivative at a point": r"Let $$ U(t) = n / t $$ Then $$ c = \frac{\partial U}{\partial t}(t) = -n t^{-2} $$",
    "a Gram matrix": r"$$ q = \sum_i \sum_j c_i G_{ij} c_j = \sum_i \sum_j c_i G(t_i, t_j) c_j $$",
    "degrees": r"$$ h = 2 \sin 30 + \cos 60 = 1 + \frac{1}{2} $$",
    "the ranks of two cases": r"If $k = p = q$, it is regular. The other case is $$ k = p < q $$",
    "labels as superscripts": r"$$ v = Var(z^\mathrm{+up}) = Var(z^\mathrm{-up}) $$",
    "a value from a figure": r"With $g = 0.5$, $$ s = g \times u = 0.5 \times 1 = 0.5 $$",
    "forward substitution": r"\begin{align} t_1 &= 5 \\ t_2 &= 1 \\"
    r" t_1 + t_2 + t_3 &= 11 \Rightarrow t_3 = 11 - 5 - 1 = 5 \end{align}",
    "the chain rule": r"Let $s = c t + k$. \begin{align} \frac{\partial s}{\partial u} &= 1 \\"
    r" \frac{\partial s}{\partial t} &= \frac{\partial s}{\partial u} \frac{\partial u}{\partial t} \end{align}",
}


@pytest.mark.parametrize("kind", INNOCENT)
def test_what_only_looks_like_a_slip_is_no_finding(tmp_path, kind):
    found = verdicts(tmp_path, INNOCENT[kind])
    assert found
    assert not {R, E} & set(found)


@pytest.mark.parametrize("kind", [*SOUND, *SLIPS])
def test_verdicts(tmp_path, kind):
    text, expected = (SOUND | SLIPS)[kind]
    assert verdicts(tmp_path, text) == expected


@pytest.mark.parametrize(
    "words",
    [
        "где матрица $K$ симметрична, и",
        "La matrice $K$ est symétrique et",
        "Die Matrix $K$ ist symmetrisch und",
        "La matriz $K$ es simétrica y",
        "其中 $K$ 是对称的",
        "$K$ は対称である",
        "với $K$ là một ma trận đối xứng",
    ],
)
def test_a_property_is_understood_in_each_language(tmp_path, words):
    assert verdicts(tmp_path, words + r" $$ \nabla_z z^T K z = 2 K z $$") == [P]


def test_a_marked_e_is_no_exponential(tmp_path):
    (tmp_path / "page.md").write_text(r"$$ c = e^\dagger (a + b) = e^\dagger a + e^\dagger b $$")
    report = run(tmp_path / "page.md", "--format", "json").output
    assert "dagger(e)" in report
    assert "exp(" not in report


def test_every_language_has_every_cue():
    assert len({tuple(cues._words(language)) for language in cues._LANGUAGES}) == 1


def test_a_finding_gives_its_repair_in_the_pages_latex_and_a_hint_that_works(tmp_path):
    page = tmp_path / "page.tex"
    macro, display = r"\newcommand{\bu}{\mathbf{u}}", r"\[ c = (\bu - v)^\top \bu = \bu^\top \bu + v^\top \bu \]"
    page.write_text(f"{macro}\n{display}")
    report = json.loads(run(page, "--format", "json").stdout)
    step = report["claims"][0]["steps"][1]
    assert (report["exit_code"], step["line"], step["correction"]) == (1, 2, r"\bu^\top \bu - v^\top \bu")
    assert run(page, "--format", "github").stdout.count("::error") == 1
    page.write_text(f"{macro}\n{step['hint'].split('`')[1]}\n{display}")
    assert run(page).exit_code == 0


def test_an_arrow_before_a_name_is_no_part_of_its_spelling(tmp_path):
    (tmp_path / "page.md").write_text(r"$$ t = 1 \Rightarrow a (a + b) = a a + a b = a^2 - a b $$", encoding="utf-8")
    assert "in LaTeX: a^{2} + a b\n" in run(tmp_path / "page.md").stdout


def test_a_comment_corrects_a_shape(tmp_path):
    text = SLIPS["shapes"][0].replace("Put", "\n<!-- symcheck: read c : vector k -->\nPut")
    assert verdicts(tmp_path, text) == [G]


def test_a_correction_that_cannot_be_read_is_an_error_at_its_line(tmp_path):
    (tmp_path / "page.md").write_text(f"Text.\n\n<!-- symcheck: read c is big -->\n{SLIP}")
    result = run(tmp_path / "page.md")
    assert result.exit_code == 2 and "page.md:3" in result.stdout


def test_many_pages_get_the_same_verdicts_in_workers_and_then_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("symcheck.referee.documents._WORTH_WORKERS", 0)
    monkeypatch.setenv("PYTHON_CPU_COUNT", "2")
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("SYMCHECK_NO_CACHE", raising=False)
    (book := tmp_path / "book").mkdir()
    (book / "a.md").write_text(SLIP)
    (book / "b.md").write_text(SOUND["a chain"][0])
    monkeypatch.setattr("symcheck.referee.refereeing.Referee", None)  # so nothing is refereed in this process
    assert [list(claim.steps) for claim in symcheck.check(book)] == [[P, R], [P, P]]
    monkeypatch.setattr("symcheck.referee.documents.map_jobs", None)
    assert [list(claim.steps) for claim in symcheck.check(book)] == [[P, R], [P, P]]


def test_a_folder_with_annotated_files_is_refereed_only_when_asked(tmp_path):
    (tmp_path / "page.md").write_text(SLIP)
    assert run(tmp_path).exit_code == 1
    (tmp_path / "own.claims").write_text("claim 1 + 1 = 2")
    assert (run(tmp_path).exit_code, run(tmp_path, "--all").exit_code) == (0, 1)


def test_a_broken_notebook_among_pages_is_an_error_and_costs_only_itself(tmp_path):
    (tmp_path / "page.md").write_text(SLIP)
    (tmp_path / "merged.ipynb").write_text('{"cells": [\n<<<<<<< HEAD\n')
    found = run(tmp_path)
    assert found.exit_code == 2 and "merged.ipynb:2:1: error" in found.stdout and "1 finding" in found.stdout


PIECES = [
    *str.split(r"a b A x_i x_{ij} ^T ^2 ^{-1} ' + - = \sim ( ) | \| , \cdot / 0 1 I \sum_{i=1}^n \sum_j \int dx \log"),
    *str.split(r"\dots \\ & \frac{a}{b} \frac{\partial}{\partial{x}} \nabla E[X] f(x) \mathrm{tr} \in _"),
    r"\begin{pmatrix}a&b\end{pmatrix}",
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12))
def test_any_formula_gets_verdicts_and_equals_itself(tmp_path_factory, pieces):
    formula = " ".join(pieces)
    found = verdicts(tmp_path_factory.mktemp("page"), f"$$ {formula} = {formula} $$")
    assert set(found) <= {P, G, U, R, E}
    assert R not in found or {"=", r"\sim", ",", r"\\", "&", r"\in"} & set(pieces)
