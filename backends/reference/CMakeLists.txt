# The library is for the test, which calls the table directly.
irgate_library(reference_backend LINKS irgate_reference irgate_read)
irgate_backend(reference backend.c irgate_reference irgate_read)
