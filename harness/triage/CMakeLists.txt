irgate_library(triage LINKS irgate_run)
