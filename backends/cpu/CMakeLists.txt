pkg_check_modules(cpu_libraries REQUIRED IMPORTED_TARGET GLOBAL openblas sleef)
irgate_library(cpu LINKS irgate_read PkgConfig::cpu_libraries Threads::Threads m
               EXCLUDE "/cpu/(backend\\.c$|testing/)|/kernels/vector_[a-z]+\\.c$")
irgate_backend(cpu backend.c irgate_cpu)

# The vector kernels are compiled once for each instruction set.
function(irgate_cpu_kernels isa)
  file(GLOB sources CONFIGURE_DEPENDS kernels/vector_*.c)
  add_library(irgate_cpu_${isa} OBJECT ${sources})
  target_compile_definitions(irgate_cpu_${isa} PRIVATE CPU_ISA=${isa})
  target_compile_options(irgate_cpu_${isa} PRIVATE -fno-trapping-math ${ARGN})
  target_link_libraries(irgate_cpu_${isa} PRIVATE PkgConfig::cpu_libraries)
  target_sources(irgate_cpu PRIVATE $<TARGET_OBJECTS:irgate_cpu_${isa}>)
endfunction()

irgate_cpu_kernels(generic)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  irgate_cpu_kernels(avx2 -mavx2 -mfma -mf16c)
  irgate_cpu_kernels(avx512 -mfma -mf16c -mavx512f -mavx512bw -mavx512dq -mavx512vl
                     -mprefer-vector-width=512)
endif()

if(BUILD_TESTING)
  target_sources(cpu_backend_test PRIVATE backend.c)
  add_library(irgate_cpu_testing STATIC testing/trial.c)
  target_link_libraries(irgate_cpu_testing PUBLIC irgate_cpu irgate_fuzz PkgConfig::cmocka
                        ${CMAKE_DL_LIBS})
  target_compile_definitions(irgate_cpu_testing PRIVATE IRGATE_BUILD_DIR="${PROJECT_BINARY_DIR}")
  foreach(test random corners arg_extreme attention)
    target_link_libraries(cpu_${test}_test PRIVATE irgate_cpu_testing)
  endforeach()
  add_dependencies(irgate_cpu_testing irgate_backend_reference)
endif()
