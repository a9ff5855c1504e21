irgate_library(reports LINKS irgate_history)
