pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
irgate_library(history LINKS irgate_result PkgConfig::sqlite)
