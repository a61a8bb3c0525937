"""A derivation."""
