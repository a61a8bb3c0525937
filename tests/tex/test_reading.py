import pytest

NOTATIONS = [
    (r"\frac12 a \le {b \over 2} + \tfrac{1}{c}", "1/2*a <= b/2 + 1/c"),
    (r"\sqrt[3]{a} \geqslant e^{-a^2} \cdot 0.5", "a^(1/3) >= exp(-a^2)*0.5"),
    (r"a(b + c) = ab + ac", "a*(b + c) == a*b + a*c"),
    (r"f(x + y) \le f(x) + f(y)", "f(x + y) <= f(x) + f(y)"),
    (r"\log^2 n + \ln x^2 \le \log(n) m", "log(n)^2 + log(x^2) <= log(n)*m"),
    (r"\log_2 n \le (x)_+", "log(n)/log(2) <= max(x, 0)"),
    (r"\left| |a| - |b| \right| \le \bigl| a - b \bigr|", "abs(abs(a) - abs(b)) <= abs(a - b)"),
    (r"||a - 2| - |a + 3|| \le 5", "abs(abs(a - 2) - abs(a + 3)) <= 5"),
    (r"||x + y|| \le ||x|| + ||y||", "norm(x + y) <= norm(x) + norm(y)"),
    (r"\langle x, y \rangle \le \|x\|_2 \lVert y \rVert", "inner(x, y) <= norm(x)*norm(y)"),
    (r"x^\top y + x \cdot y \le \|x\|^2_2 + \|y\|_2^2", "inner(x, y) + inner(x, y) <= norm(x)^2 + norm(y)^2"),
    (r"x^T y \le \|x\| \|y\|", "inner(x, y) <= norm(x)*norm(y)"),
    (r"(1 - a)^T \|x\| \le 1/T", "(1 - a)^T*norm(x) <= 1/T"),
    (r"\|x\|_1 \ge \|x\|", "norm_1(x) >= norm(x)"),
    (r"\mathbf{x}^\top \mathbf{y} \le 1", "inner(x, y) <= 1"),
    (r"\|\mathbf{x}\| \le x", "norm(xbf) <= x"),
    (r"x^{k+1} = x^k - a \nabla f(x^k)", "x(k + 1) == x(k) - a*grad(f, x(k))"),
    (r"\|w^{(t)} - w^\star\| \le \tilde C_0", "norm(w(t) - wstar) <= Ctilde0"),
    (r"\nabla f_t(x_t)^\top x_t \le L_{\max}", "inner(grad(f(t), x(t)), x(t)) <= L_max"),
    (r"V'(t) \le -c V(t)", "derivative(V(t), t) <= -c*V(t)"),
    (r"\dot V(t) = \frac{dV}{dt}(t)", "derivative(V(t), t) == derivative(V(t), t)"),
    (r"\operatorname{Var} X_i \le 1", "Var(X(i)) <= 1"),
    (r"\frac{d}{dt} V(t) \le 1", "derivative(V(t), t) <= 1"),
    (r"\int_0^1 s^2 \,\mathrm{d}s \le \lceil a \rceil", "integral(s^2, s, 0, 1) <= ceil(a)"),
    (r"\mathbb{E}\|x\|^2 \ge \mathbf{E}[\|x\|]^2", "E(norm(x)^2) >= E(norm(x))^2"),
    (r"\mathbb{E}(X - m)^2 \ge \operatorname{Var}(X)", "E((X - m)^2) >= Var(X)"),
    (r"\mathbb{E} X Y = \mathbb{E} X \, \mathbb{E} Y", "E(X*Y) == E(X)*E(Y)"),
    (r"\mathbb{E}[|X| | Y] \ge 0", "E(abs(X) | Y) >= 0"),
    (r"\Pr[X \ge a] \le \mathbb{E}[\mathbf{1}\{X > 0\}]", "P(X >= a) <= E(indicator(X > 0))"),
    (
        r"\sum_{k=1}^n a_k b_k + c \le \prod_{i \in [n]} a_i",
        "sum(a(k)*b(k), k, 1, n) + c <= prod(a(i), i, 1, n)",
    ),
    (r"\max_{1 \le k \le n} a_k \ge \min\{a_1, 2\}", "maximum(a(k), k, 1, n) >= min(a(1), 2)"),
    (r"\|\Delta x\| \le \text{Regret}_T", "norm(Deltax) <= Regret(T)"),
    (r"α ≤ 2β", "alpha <= 2*beta"),
    (r"a \stackrel{(i)}{\le} \underbrace{b + c}_{\le 1} \,.", "a <= b + c"),
    (r"a \triangleq b, \quad \forall k \ge 0", "a == b"),
    (r"a_k \le 1 \quad \text{for all } k \ge 0", "a(k) <= 1"),
    (r"\forall k \ge 0, \quad a_k \le 1", "a(k) <= 1"),
    (r"\forall x \quad f(x) \le 1", "f(x) <= 1"),
    (r"a_i \le 1, \quad i = 1, \dots, n", "a(i) <= 1"),
    (r"\sup_x g(x) - h(x) + 1 \le 2", "`sup_x g(x)-h(x)` + 1 <= 2"),
    (r"\min_w g(w) + g(w_k) \le 2", "`min_w g(w)` + g(w(k)) <= 2"),
    (r"\sum_i a_i \le \sum_j j", "sum(a(i), i, 1, `count of i`) <= `sum_j j`"),
    (r"\|Ax\| \le \|x\|", "norm(`A x`) <= norm(x)"),
    (r"e(t) \le e(0)", "`e`(t) <= `e`(0)"),
    (r"a \le f(b) (\text{by convexity})", "a <= f(b)"),
    (r"\Pi(x - y) = \nabla f(x)", "Pi(x - y) == grad(f, x)"),
    (r"\mathbb{E}\left[\left. X \right| Y\right] \le \qty(a + b)^2", "E(X | Y) <= (a + b)^2"),
    (r"\mathbb{E}\left[X \left| Y \right.\right] \le \left| a \right|", "E(X | Y) <= abs(a)"),
    (r"W(\mu, \pi) \le 1", "W(mu, pi_) <= 1"),
    (r"|x - \nabla f(x)| \le |x| + |a|", "norm(x - grad(f, x)) <= norm(x) + abs(a)"),
    (r"\frac{d}{d + 1} x \le 1", "d/(d + 1)*x <= 1"),
    (r"(1) + (b) \le 2(1) + (b)^2", "`(1)` + `(b)` <= 2*1 + b^2"),
    (r"\sum_{n_a=1}^t g(n_a) \le 1", "`sum_{n_a=1}^t g(n_a)` <= 1"),
    (r"\frac{dy}{dx} = 2", "`frac(d y, d x)` == 2"),
    (r"(a - b)^2_+ \le (a)_+^2", "max(a - b, 0)^2 <= max(a, 0)^2"),
    (r"\left[ s^2 \right]_0^2 = 4", "`[s^2]_0^2` == 4"),
    (r"I(X; Y, Z) = I(X, Y; Z)", "`I(X;Y,Z)` == `I(X,Y;Z)`"),
    (r"a_{0i} + a_{1i} \le a_{2i} + b_{2i}", "a(0, i) + a(1, i) <= a(2, i) + b(2*i)"),
    (r"\sum_{j'=1}^n \sup_x g(x, j') \le 1", "sum(`sup_x g(x,j')`(jprime), jprime, 1, n) <= 1"),
    (r"\sum_{m_1=1}^n a_{m_1^*} \le 1", "sum(`a_{m_1^*}`(m1), m1, 1, n) <= 1"),
    (r"\log |\bar{\mathcal{H}}| \le 1", "log(`|Hcalbar|`) <= 1"),
    (r"W(P, Q^n) \le 1", "W(P, `Q^n`) <= 1"),
    (r"R_T^{\mathrm{UCB}_1} \le R_T", "R_UCB_1(T) <= R(T)"),
    (r"G \cdot u = v", "`G*u` == v"),
    (r"\|G\| \|u\| \ge G \cdot u", "norm(G)*norm(u) >= inner(G, u)"),
    (r"s_t = B_t y_t", "s(t) == `B_t y_t`"),
    (r"r = Ax + Bz - c", "r == `A x` + `B z` - c"),
    (r"\|(I - aQ)x\| \le 1", "norm(`(I-a Q)x`) <= 1"),
    (r"\|(X^\top X)^+ y\| \le \|y\|", "norm(`(X^{top}X)^{+}y`) <= norm(y)"),
    (r"\|L(x - y)\| \le L \|x - y\| / L", "norm(L*(x - y)) <= L*norm(x - y)/L"),
    (r"Cx \le \sqrt{C}", "C*x <= sqrt(C)"),
    (r"f(x) + \lambda^T (Ax - b) \le T", "f(x) + inner(lambda, `A x` - b) <= T"),
]
AMBIGUOUS = [
    r"\epsilon_D^t \le 1",
    r"2 N_k + N_k^j(T) \le 1",
    r"\prod_{i=1}^n a_i \frac{b}{c} \le 1",
    r"a \nleq b",
    r"a/bc \le 1",
    r"1/2L \le 1",
    r"c(a + b) \le 1",
    r"\log 2x \le 1",
    r"\log 1/a \le 1",
    r"\log(1 + a)^2 \le 1",
    r"\mathbb{E}[X - a]^2 \le 1",
    r"\mathbb{E}(X)^2 \le 1",
    r"\sum_{k=1}^n a_k + b_k \le 1",
    r"2\frac{1}{2} \le 3",
    r"a^10 \le 1",
    r"a \le 1,000",
    r"a \le O(n)",
    r"a \lesssim b",
    r"a \le b \pm c",
    r"a_1 + \dots + a_n \le 1",
    r"\unknown{a} \le 1",
    r"(a + b \le 1",
    r"x x^\top = y y^\top",
    r"loss \le 1",
    r"\operatorname{sgn} x \le 1",
    r"(u + v)(x) \le 1",
    r"Y_i^m \le 1",
    r"b_i^{t+1} \le 2 b_i",
    r"a^{t+1} \le (1 - m) a^t",
    r"r^t \le c \, r^0",
    r"m^\pi \le 2m",
    r"dX_t = b \, dt",
    r"S = \{1, 2\}",
    r"AB = BA",
    r"\|r\| \ge r \cdot \frac{n}{2}",
    r"Rx \le c",
    r"D_i f(x) \le 1",
    r"F^{-1} = \frac{1}{2} G^{-1}",
    r"x'y \le 1",
    r"\nabla f(x)'(y - x) \ge 0",
    r"TV(P, Q) \le T",
    r"UCB_t \le U + C + B",
    r"\frac{g(\theta)}{d\theta} = 0",
    r"w_{t+1} = w_t - g \, dt",
    r"h(F, G)^{-1}(t) = 0",
    r"\underset{n}{\star} a \le 1",
]


@pytest.mark.parametrize(("latex", "meaning"), NOTATIONS)
def test_notation(readings, latex, meaning):
    assert readings(rf"\[ {latex} \]") == [meaning]


@pytest.mark.parametrize("latex", AMBIGUOUS)
def test_what_has_two_readings_or_none_is_unread(readings, latex):
    assert readings(rf"\[ {latex} \]") == [None]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (r"Let $\sigma > 0$. \[ y = \sigma(w^\top x) \]", None),
        (r"Let $\eta > 0$. \[ y = \eta(w^\top x) \]", "y == eta*inner(w, x)"),
        (r"Let $\Delta > 0$. \[ \Delta a \le 1 \]", None),
        (r"Let $L > 0$. \[ \|Lx\| \le 1 \]", "norm(L*x) <= 1"),
        (r"Let $B > 0$. \section{Later} \[ \|Bx\| \le 1 \]", "norm(`B x`) <= 1"),
        (r"Let $g(x) = 1$. \[ g^{-1} = h \]", "`g^{-1}` == h"),
        ("%@ let A, B: real\n" r"\[ AB = BA \]", "A*B == B*A"),
        ("%@ let d: real\n" r"\[ 2dt \le 1 \]", "2*d*t <= 1"),
    ],
)
def test_the_text_nearby_bears_on_a_reading(readings, text, meaning):
    assert readings(text) == [meaning]


def test_matrices_are_not_numbers(readings):
    assert readings(r"Let $A, B \in \mathbb{R}^{n \times n}$. \[ AB = BA \]") == [None]


@pytest.mark.parametrize(
    ("environment", "rows", "links"),
    [
        ("align", r"a &\le b \\ &\quad + c \\ &= d", ["a <= b + c", "b + c == d"]),
        ("align", r"a &\le b + \\ & c", ["a <= b + c"]),
        ("align", r"a &\le b \\ -c &\le d", ["a <= b", "-c <= d"]),
        ("align", r"a &= b & c &= d", ["a == b", "c == d"]),
        ("align", r"a &= b && \text{since } b > 0 \\ &\le c", ["a == b", "b <= c"]),
        ("align", r"a &= b \quad \text{(by algebra)} \\[2pt] &\le c", ["a == b", "b <= c"]),
        ("align", r"a &= b, \\ \intertext{and so} &\le c", ["a == b", "b <= c"]),
        ("align", r"a &= 2\Bigl( b \\ &\quad + c \Bigr)", ["a == 2*(b + c)"]),
        ("align", r"a &= 2\left( b \right. \\ &\left. + c \right)", ["a == 2*(b + c)"]),
        ("align", r"a &\le b \\ \implies c &\le d", ["a <= b", "c <= d"]),
        ("align", r"a &\le b \\ & c", [None]),
        ("alignat", r"{2} 3a &\le b", ["3*a <= b"]),
        ("eqnarray", r"\lefteqn{a + b} \\ &\le& c", ["a + b <= c"]),
        ("multline", r"a \le b \\ - c \le d", ["a <= b - c", "b - c <= d"]),
        ("equation", r"\begin{cases} a = b \\ c = d \end{cases}", ["a == b", "c == d"]),
        ("gather", r"a \le b \\ c \le d", ["a <= b", "c <= d"]),
        ("gather", r"a \le b \\ - c \le d", [None, None]),
        ("equation", r"a \le b \quad\text{and}\quad c \le d", ["a <= b", "c <= d"]),
        ("equation", r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", ["a == b", "c == d"]),
    ],
)
def test_rows(readings, environment, rows, links):
    assert readings(rf"\begin{{{environment}}}{rows}\end{{{environment}}}") == links


@pytest.mark.parametrize(
    ("preamble", "latex", "meaning"),
    [
        (r"\newcommand{\p}[2][3]{#2^{#1}}", r"\p{a} \le \p[2]b", "a^3 <= b^2"),
        (r"\def\p(#1,#2){#1 - #2}", r"\p(a,b) \le 1", "a - b <= 1"),
        (r"\def\p{a}\let\q\p\def\p{b}", r"\q \le \p", "a <= b"),
        (r"\let\old\sqrt\def\sqrt#1{\old{2#1}}", r"\sqrt{a} \le 1", "sqrt(2*a) <= 1"),
        (r"\def\p{a}{\def\p{b}}", r"\p \le 1", "a <= 1"),
        (r"\def\p{a}\providecommand{\p}{b}", r"\p \le 1", "a <= 1"),
        (r"\def\p{a + b}", r"2\p \le 1", "2*a + b <= 1"),
        (r"\newif\ifx@\x@false\ifx@\def\p{a}\else\def\p{b}\fi", r"\p \le 1", "b <= 1"),
        (r"\ifpdf\def\p{a}\else\def\p{b}\fi", r"\p \le 1", None),
        (r"\DeclarePairedDelimiterX\ip[2]\langle\rangle{#1,#2}", r"\ip*{x}{y} \le 1", "inner(x, y) <= 1"),
        (r"\DeclarePairedDelimiter\n\|\|\let\m\n\def\n{\@ifstar{\m}{\m*}}", r"\n{x} \le 1", "norm(x) <= 1"),
        (r"\def\d#1{\expandafter\def\csname v#1\endcsname{#1_0}}\d a", r"\va \le 1", "a0 <= 1"),
        (r"\NewDocumentCommand\p{O{2}m}{#2^#1}", r"\p{a} \le 1", "a^2 <= 1"),
    ],
)
def test_macros(readings, preamble, latex, meaning):
    assert readings(rf"{preamble} \[ {latex} \]") == [meaning]


def test_what_is_not_typeset_has_no_link(readings):
    hidden = [
        r"% \[ a \le b \]",
        r"\iffalse \[ a \le b \] \fi",
        r"\begin{verbatim} \[ a \le b \] \end{verbatim}",
        r"\verb|$$ a \le b $$| $a$$b \le c$ \\[2pt]",
        r"\newcommand{\unused}{\[ a \le b \]}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} 5\% \be c \le d \ee",
        r"\end{document} \[ a \le b \]",
    ]
    assert readings("\n".join(hidden)) == ["c <= d"]


def test_a_link_stands_at_its_sign(paper, read):
    paper("\\def\\atmost{\\le}\n", "local.sty")
    paper("\n\\[ a\n \\atmost b % c\n\n = c \\]", "parts/one.tex")
    found = read("\\usepackage{local}\r\n\\input{parts/one}\n$$ d\n< 1 $$")
    assert [str(link.place) for link in found.links] == ["parts/one.tex:3", "parts/one.tex:5", "paper.tex:4"]


@pytest.mark.parametrize(
    ("notes", "latex", "meaning"),
    [
        ("let c: real", r"c(a + b) \le 1", "c*(a + b) <= 1"),
        ("let c(x): arbitrary", r"c(a + b) \le 1", "c(a + b) <= 1"),
        ("let a^k: real", r"a^{k+1} \le a^k", "a(k + 1) <= a(k)"),
        ("let b_i^k: real", r"b_i^{t+1} \le b_i^t", "b(i, t + 1) <= b(i, t)"),
        ("let b_i: real", r"b_i^{t+1} \le b_i^t", "b(i)^(t + 1) <= b(i)^t"),
        ("let a^k: real", r"a^{k+1} \le 2 c - c (a^k)^3", None),
        ("let a^k: real|let c: real", r"a^{k+1} \le 2 c - c (a^k)^3", "a(k + 1) <= 2*c - c*a(k)^3"),
        (r"let w_k, g_k: random vector|read \mathbb{E}_k[X] as E(X \mid w(k))",
         r"\mathbb{E}_{k+1}\bigl[g_k\bigr] = 0", "E(g(k) | w(k + 1)) == 0"),
        (r"read D(X, Y) as norm(X - Y)^2", r"2 D(x, y + z) \le 1", "2*norm(x - (y + z))^2 <= 1"),
        (r"read a + b as total", r"2a + b \le a + b", "2*a + b <= total"),
        (r"read w as other", r"w_k \le w", "w(k) <= other"),
    ],
)  # fmt: skip
def test_an_annotation_settles_a_reading(readings, notes, latex, meaning):
    comments = "".join(f"%@ {note}\n" for note in notes.split("|"))
    assert readings(rf"{comments}\[ {latex} \]") == [meaning]


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (r"Define \[ c = a + b. \] Hence \[ c = b + a. \]", ["given", "step"]),
        (r"By the definition of $c$, \[ c = a + b. \]", ["step"]),
        (r"Suppose that \[ a \le b. \] We must show that \[ a \le c. \]", ["given", "step"]),
        (r"\begin{lemma} If \[ a \le b, \] then \[ a \le c. \] \end{lemma}", ["given", "step"]),
        (r"\begin{lemma} If $a > 0$, the sum satisfies \[ a \le c. \] \end{lemma}", ["step"]),
        (r"\begin{assumption} \[ a \le b. \] \end{assumption}", ["given"]),
    ],
)
def test_roles(read, text, roles):
    assert [link.role for link in read(text).links] == roles


@pytest.mark.parametrize(
    "definition",
    [
        r"\NewDocumentCommand\n{s o m}{\IfBooleanTF{#1}{}{|#3|}\IfValueT{#2}{^{#2}}}",
        r"\newcommand\n[2][]{|#2|\ifthenelse{\equal{#1}{}}{}{^#1}}",
        r"\newcommand\n[2][]{|#2|\ifblank{#1}{}{^#1}}",
    ],
)
def test_a_macro_may_test_its_arguments(readings, definition):
    assert readings(definition + r"\[ \n{a} \le \n[2]{b} \]") == ["abs(a) <= abs(b)^2"]


@pytest.mark.parametrize(
    ("name", "layout"), [("IEEEeqnarray", "{rCl}"), ("alignat*", "{2}"), ("empheq", "[box=x]{align}")]
)
def test_a_layout_is_no_part_of_a_formula(readings, name, layout):
    assert readings(rf"\begin{{{name}}}{layout}2a &\le b \end{{{name}}}") == ["2*a <= b"]


@pytest.mark.parametrize(
    ("note", "latex", "meaning"),
    [
        ("let V_t: differentiable", r"\dot V_t = V_t'", "derivative(V(t), t) == derivative(V(t), t)"),
        ("let X: random", r"E(X^2) \ge 0", "E(X^2) >= 0"),
        ("assume kappa == c", r"\kappa(1 + a) \ge 0", "kappa*(1 + a) >= 0"),
        (r"read \mathbb{E}_k[X] as E(X \| w(k))", r"\mathbb{E}_k[g] \le 1", "E(g | w(k)) <= 1"),
    ],
)
def test_what_is_declared_or_assumed_bears_on_a_reading(readings, note, latex, meaning):
    assert readings(f"%@ {note}\n\\[ {latex} \\]") == [meaning]


def test_a_name_gains_a_mark_only_beside_its_namesake(readings):
    text = r"\[ a \le 1 \] \[ a_k \le 1 \] \[ a \le a_k \]"
    assert readings(text) == ["a <= 1", "a(k) <= 1", "a <= a_(k)"]
