irgate_library(reference LINKS irgate_ir Threads::Threads m TEST_LINKS irgate_read)
