irgate_library(read LINKS irgate_ir)
