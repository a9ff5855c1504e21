irgate_library(fuzz LINKS irgate_triage)
