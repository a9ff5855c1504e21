"""Measures `irgate fuzz`: the faults that it finds, and the findings that are no faults."""
