irgate_library(ir LINKS irgate_tensor TEST_LINKS irgate_read)
