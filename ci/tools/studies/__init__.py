"""How often verdicts, the gate and triage are right: the rates that the docs publish.

In full they take too long for CI, which runs only a sample of `fault_rates`.
"""
