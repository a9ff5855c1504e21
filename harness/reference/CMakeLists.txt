if(BUILD_TESTING)
  pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
endif()
irgate_library(reference LINKS irgate_ir Threads::Threads m
               TEST_LINKS irgate_read PkgConfig::mpfr)
target_compile_options(irgate_reference PRIVATE ${IRGATE_VECTORIZING})
