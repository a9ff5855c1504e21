"""Generators of the built-in suite. Run them with `python -m suites.generate`."""
