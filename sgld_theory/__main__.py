"""`python -m sgld_theory`."""

from sgld_theory.cli import main

if __name__ == "__main__":
    main()
