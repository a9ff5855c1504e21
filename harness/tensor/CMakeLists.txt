irgate_library(tensor LINKS irgate_base)
