"""Theorem 1 of Dalalyan (2017) and its proof, as printed in PMLR 65."""

from . import section_6_1
from .section_1 import paper

__all__ = ["paper", "section_6_1"]
