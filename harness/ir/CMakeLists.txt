irgate_library(ir LINKS irgate_tensor)
