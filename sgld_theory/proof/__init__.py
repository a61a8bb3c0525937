"""Derivations: how they are written, audited and evaluated. Knows nothing of SGLD."""
