pkg_check_modules(net_libraries REQUIRED IMPORTED_TARGET GLOBAL libcurl libarchive nettle)
irgate_library(net LINKS irgate_base PkgConfig::net_libraries)
