pkg_check_modules(loaded_on_demand REQUIRED IMPORTED_TARGET GLOBAL libcurl libarchive)
irgate_library(net LINKS irgate_base ${CMAKE_DL_LIBS}
               TEST_LINKS PkgConfig::loaded_on_demand)
target_include_directories(irgate_net SYSTEM PRIVATE ${loaded_on_demand_INCLUDE_DIRS})
