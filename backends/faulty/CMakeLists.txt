irgate_library(faulty LINKS irgate_reference irgate_read TEST_LINKS irgate_cli_testing
               EXCLUDE "/faulty/backend\\.c$")
irgate_backend(faulty backend.c irgate_faulty)
