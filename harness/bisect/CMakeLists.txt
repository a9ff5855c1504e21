irgate_library(bisect LINKS irgate_gate)
