"""Formulas as they were written: building, reading, printing and evaluating them."""
