irgate_library(result LINKS irgate_base)
