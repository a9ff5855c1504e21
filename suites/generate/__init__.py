"""Generators of the built-in suite. Run them with `python -m suites.generate`."""

import os

# The files must come out alike on every machine, and NumPy's AVX-512 routines give other NaNs than
# its plain ones. It reads this when it is first imported.
os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
