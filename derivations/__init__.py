"""Papers as data, written with the public API alone."""
