irgate_library(generate LINKS irgate_reference)
