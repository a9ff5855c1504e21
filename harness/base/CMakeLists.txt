pkg_check_modules(base_libraries REQUIRED IMPORTED_TARGET GLOBAL jansson zlib nettle)
irgate_library(base LINKS PkgConfig::base_libraries Threads::Threads m)
