"""A problem's constants, as true bounds over all of space."""
