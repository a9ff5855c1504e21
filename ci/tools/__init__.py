"""The programs behind the scripts in ci/, by what they are for: checks, benchmarks and studies.

They drive the built irgate from outside, as users do, which `program` makes short.
"""
