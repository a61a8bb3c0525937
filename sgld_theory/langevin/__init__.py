"""Problems, their constants, the sampler and exact laws. Knows no derivation."""
