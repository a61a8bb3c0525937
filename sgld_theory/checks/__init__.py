"""Where derivations meet problems."""
