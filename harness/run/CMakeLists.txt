irgate_library(run LINKS irgate_suite ${CMAKE_DL_LIBS})
