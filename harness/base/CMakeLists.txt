pkg_check_modules(base_libraries REQUIRED IMPORTED_TARGET GLOBAL jansson zlib)
irgate_library(base LINKS PkgConfig::base_libraries Threads::Threads m)
