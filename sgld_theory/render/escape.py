"""Users' text as LaTeX that stays text, and needs only amsmath and amssymb under pdflatex."""

import re
import unicodedata


def _table(pairs: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in pairs.split()}


_TEXT = _table(
    r"""
    #\# $\$ %\% &\& _\_ {\{ }\} \\textbackslash{} ~\textasciitilde{} ^\textasciicircum{} "\texttt{"} `{`}
    –\textendash{} —\textemdash{} ‘{`} ’{'} “{``} ”{''} …\dots{} §\S{} ¶\P{} †\dag{} ß\ss{} ø\o{} Ø\O{}
    ł\l{} Ł\L{} æ\ae{} Æ\AE{} œ\oe{} Œ\OE{} ı\i{} ‐- ‑-
    """
)
MATHEMATICS = _table(
    r"""
    << >> || −- ≤\le ≥\ge ⩽\le ⩾\ge ≠\ne ≈\approx ≡\equiv ∼\sim ≃\simeq ≍\asymp ≲\lesssim ≳\gtrsim ≪\ll ≫\gg
    ⪰\succeq ⪯\preceq ≻\succ ≺\prec ∝\propto ±\pm ∓\mp ×\times ÷\div ·\cdot ⋅\cdot ∘\circ •\bullet ∗\ast
    ⋆\star ⊗\otimes ⊕\oplus ∨\vee ∧\wedge ∩\cap ∪\cup ∈\in ∉\notin ⊂\subset ⊆\subseteq ⊃\supset ⊇\supseteq
    ∅\emptyset ∀\forall ∃\exists ¬\neg ∞\infty ∂\partial ∇\nabla ∆\Delta √\surd ∫\smallint ∑\sum ∏\prod ‖\|
    ∥\| ∣| ⊥\perp ⊤\top ⟨\langle ⟩\rangle ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil →\to ←\leftarrow
    ↔\leftrightarrow ↦\mapsto ⇒\Rightarrow ⇐\Leftarrow ⇔\Leftrightarrow ↑\uparrow ↓\downarrow ′{}' ″{}''
    °{}^\circ ⁄/ ⋯\cdots ℓ\ell ✓\checkmark α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta
    η\eta θ\theta ϑ\vartheta ι\iota κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma
    τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma
    Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega
    """
)
_ACCENTS = {  # in text, and in mathematics
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"),
    "\u030b": ("H", "ddot"),
    "\u030c": ("v", "check"),
    "\u0327": ("c", "underline"),
}
_LETTER = re.compile(f"(.)([{''.join(_ACCENTS)}]*)")
_LONG_WORD = 24


def escape(text: str) -> str:
    """A character with no counterpart is shown by its code point. Very long words may break anywhere."""
    words = []
    for word in unicodedata.normalize("NFD", text).split(" "):
        letters = [_accented(*pair) for pair in _LETTER.findall(_recomposed(word))]
        words.append((r"\allowbreak{}" if len(letters) > _LONG_WORD else "").join(letters))
    return re.sub(r"(?<=[-'])(?=[-'])", "{}", " ".join(words))  # no ligatures: -- stays two hyphens


def _recomposed(word: str) -> str:
    """With ≠ and ∉ whole again, and line breaks as spaces."""
    return re.sub(r"\s", " ", re.sub(".\u0338", lambda found: unicodedata.normalize("NFC", found[0]), word))


def _accented(letter: str, accents: str) -> str:
    written = MATHEMATICS.get(letter) or _plain(letter)
    for accent in accents:
        written = rf"\{_ACCENTS[accent][letter in MATHEMATICS]}{{{written}}}"
    return rf"\ensuremath{{{written}}}" if letter in MATHEMATICS else written


def _plain(letter: str) -> str:
    if letter in _TEXT or " " <= letter <= "~":
        return _TEXT.get(letter, letter)
    simpler = unicodedata.normalize("NFKC", letter)
    if simpler == letter:
        return rf"\mbox{{[U+{ord(letter):04X}]}}"
    if "DOUBLE-STRUCK CAPITAL" in unicodedata.name(letter, "") and simpler.isascii():
        return rf"\ensuremath{{\mathbb{{{simpler}}}}}"
    style = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
    command = style.get(unicodedata.decomposition(letter).split(" ")[0])
    return f"{command}{{{escape(simpler)}}}" if command else escape(simpler)
