"""The generator of suites/kernels."""
