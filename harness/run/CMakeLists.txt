irgate_library(run LINKS irgate_suite irgate_history ${CMAKE_DL_LIBS})
