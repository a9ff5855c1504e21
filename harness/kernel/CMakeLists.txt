irgate_library(kernel LINKS irgate_read irgate_reference)
