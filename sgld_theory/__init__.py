"""Audit, evaluate, measure and typeset proofs with explicit constants."""
