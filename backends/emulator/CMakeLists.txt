find_path(IRGATE_HIP_HEADERS hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm
          PATH_SUFFIXES include DOC "The folder that holds HIP's headers")
find_program(IRGATE_HIP_CLANG clang-19 DOC "The compiler of the HIP kernels")
find_program(IRGATE_HIP_LLD ld.lld-19 DOC "The linker that it calls")
find_program(IRGATE_HIP_BUNDLER clang-offload-bundler-19 DOC "What it calls for a whole HIP program")
pkg_search_module(msgpack QUIET IMPORTED_TARGET GLOBAL msgpack-c msgpack)

set(missing "")
if(NOT IRGATE_HIP_HEADERS)
  list(APPEND missing "HIP's headers (libamdhip64-dev)")
endif()
if(NOT msgpack_FOUND)
  list(APPEND missing libmsgpack-dev)
endif()
set(irgate_emulator_lacks ${missing} PARENT_SCOPE)
if(missing)
  list(JOIN missing ", " missing)
  message(NOTICE "The gfx942 emulator is left out, for lack of ${missing}")
  return()
endif()

set(excluded "/emulator/(runtime|testdata)/")
if(NOT IRGATE_HIP_CLANG OR NOT IRGATE_HIP_LLD OR NOT IRGATE_HIP_BUNDLER)
  string(APPEND excluded "|/(faults|semantics)_test\\.c$")
endif()
irgate_library(emulator LINKS irgate_base PkgConfig::msgpack ${CMAKE_DL_LIBS} m
               TEST_LINKS irgate_tensor EXCLUDE ${excluded})
target_include_directories(irgate_emulator SYSTEM PUBLIC ${IRGATE_HIP_HEADERS})
target_compile_definitions(irgate_emulator PUBLIC __HIP_PLATFORM_AMD__
                           "GFX_BUILD_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
# Or loops over lanes that choose between floats would not be vectorised.
target_compile_options(irgate_emulator PRIVATE -fno-trapping-math)

# It has the name of HIP's runtime, and a folder to itself. The links are for programs that were
# built for other releases of ROCm.
set(folder ${PROJECT_BINARY_DIR}/backends/emulator)
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_library(irgate_emulator_runtime SHARED ${runtime_sources})
target_link_libraries(irgate_emulator_runtime PRIVATE irgate_emulator)
target_link_options(irgate_emulator_runtime PRIVATE -Wl,-z,nodelete -Wl,--exclude-libs,ALL)
set_target_properties(irgate_emulator_runtime PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 6 LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(program irgate_emulator_runtime)
install(TARGETS irgate_emulator_runtime LIBRARY DESTINATION lib/irgate/backends/emulator)
foreach(release 5 7)
  file(CREATE_LINK libamdhip64.so.6 ${folder}/libamdhip64.so.${release} SYMBOLIC)
  install(FILES ${folder}/libamdhip64.so.${release} DESTINATION lib/irgate/backends/emulator)
endforeach()

if(NOT TARGET emulator_faults_test)
  return()
endif()

# For the studies of other compilers' code.
add_executable(irgate_gfx_list testdata/list.c)
add_executable(irgate_triton_host testdata/triton_host.c)
foreach(program irgate_gfx_list irgate_triton_host)
  target_link_libraries(${program} PRIVATE irgate_emulator)
endforeach()

foreach(test emulator_faults_test emulator_semantics_test irgate_triton_host)
  target_link_libraries(${test} PRIVATE irgate_emulator_runtime)
endforeach()
set(testdata ${CMAKE_CURRENT_SOURCE_DIR}/testdata)
add_custom_command(
  OUTPUT kernels.co DEPENDS ${testdata}/kernels.s VERBATIM
  COMMAND ${IRGATE_HIP_CLANG} --target=amdgcn-amd-amdhsa -mcpu=gfx942 ${testdata}/kernels.s -o kernels.co)
target_sources(emulator_faults_test PRIVATE kernels.co)
foreach(name arithmetic cooperation)
  add_custom_command(
    OUTPUT ${name}.o DEPENDS ${testdata}/${name}.hip ${testdata}/program.h VERBATIM
    COMMAND ${IRGATE_HIP_CLANG} -x hip -std=c++17 --offload-arch=gfx942 -nogpulib -nogpuinc -O2 -fPIC
            -fno-exceptions -ffp-contract=off -Xclang -ffloat16-excess-precision=none -Wall
            -c ${testdata}/${name}.hip -o ${name}.o)
  target_sources(emulator_semantics_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endforeach()
