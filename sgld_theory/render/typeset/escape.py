"""Users' text as LaTeX that stays text, and needs only amsmath and amssymb under pdflatex."""

import re
import unicodedata
from functools import lru_cache

from pylatexenc.latexencode import (
    RULE_DICT,
    RULE_REGEX,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
    get_builtin_uni2latex_dict,
)

_NEEDS_PACKAGES = "«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų‚„↜↝⇅⇵∟∯∰∱∻∾≆≋≌≙≛≸≹⊧⊨⊫⊶⊷⊹⊾⋘⋙⋨⋰⌆⌕⨏⨖"
_LONG_WORD = 24


def _compiles(code: int, latex: str) -> bool:
    text = code < 0x180 or 0x2010 <= code < 0x2027 or 0x2190 <= code < 0x2194
    sign = latex.startswith(r"\ensuremath") and not re.search(r"\\math(scr|bb)\{[^A-Z]", latex)
    return (text or sign) and chr(code) not in _NEEDS_PACKAGES


TABLE = {
    code: latex.replace(r"\mathscr", r"\mathcal")
    for code, latex in get_builtin_uni2latex_dict().items()
    if _compiles(code, latex)
}
TABLE |= {ord("|"): r"\textbar", ord('"'): r'\texttt{"}'}
_MARKS = {"\u0302": "^", "\u0303": "~", "\u0304": "="}
_ACCENTS = [(re.compile(f"([A-Za-z]){mark}"), rf"\\{sign}{{\1}}") for mark, sign in _MARKS.items()]
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_REGEX, _ACCENTS),
        UnicodeToLatexConversionRule(RULE_DICT, TABLE),
    ],
    unknown_char_policy=lambda letter: rf"\mbox{{[U+{ord(letter):04X}]}}",
    unknown_char_warning=False,
)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """A character with no counterpart is shown by its code point. Very long words may break anywhere."""
    words = (
        r"\allowbreak{}".join(map(_ENCODER.unicode_to_latex, word))
        if len(word) > _LONG_WORD
        else _ENCODER.unicode_to_latex(word)
        for word in re.split(r"\s", unicodedata.normalize("NFC", text))
    )
    return re.sub(r"(?<=[-'`!?])(?=[-'`])", "{}", " ".join(words))  # no ligatures: -- stays two hyphens
