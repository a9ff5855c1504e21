irgate_driver(pjrt ${CMAKE_DL_LIBS})
