from fractions import Fraction

from sgld_theory.kernel.algebra import Atom, constant, raised, unknown


def test_roots_that_are_multiplied_out_keep_every_coefficient():
    inside = unknown("x").scaled(2) + constant(3)
    root = raised(Atom("base", inside), Fraction(1, 2))
    for c, d in (5, 7), (-1, 11):  # the second product of these monomials is a remembered one
        assert root.scaled(c) * root.scaled(d) == inside.scaled(c * d)
