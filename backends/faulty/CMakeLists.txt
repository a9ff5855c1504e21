irgate_library(faulty LINKS irgate_reference irgate_read EXCLUDE "/faulty/backend\\.c$")
irgate_backend(faulty backend.c irgate_faulty)
