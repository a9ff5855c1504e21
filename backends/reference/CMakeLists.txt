# The library is for the test, which calls the table directly.
irgate_library(reference_backend LINKS irgate_kernel)
irgate_backend(reference backend.c irgate_kernel)
