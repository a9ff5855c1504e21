find_program(IRGATE_HIP_CLANG clang-19 DOC "The compiler of the HIP kernels")
find_program(IRGATE_HIP_LLD ld.lld-19 DOC "The linker that it calls")
find_path(IRGATE_HIP_HEADERS hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm
          PATH_SUFFIXES include DOC "The folder that holds HIP's headers")

set(missing "")
if(NOT IRGATE_HIP_CLANG)
  list(APPEND missing clang-19)
endif()
if(NOT IRGATE_HIP_LLD)
  list(APPEND missing lld-19)
endif()
if(NOT IRGATE_HIP_HEADERS)
  list(APPEND missing "HIP's headers (libamdhip64-dev)")
endif()
list(JOIN missing ", " missing)

# It is always compiled, so that it cannot rot.
add_library(irgate_hip_left_out OBJECT left_out.c)
target_compile_definitions(irgate_hip_left_out PRIVATE "HIP_MISSING=\"${missing}\"")
if(missing)
  message(NOTICE "The hip backend is left out, for lack of ${missing}")
  irgate_backend(hip $<TARGET_OBJECTS:irgate_hip_left_out>)
  return()
endif()

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.hip)
file(GLOB kernel_inputs CONFIGURE_DEPENDS kernels/*.h kernels/flags.txt)
foreach(source ${kernel_sources})
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(
    OUTPUT ${name}.co DEPENDS ${source} ${kernel_inputs} VERBATIM
    COMMAND ${IRGATE_HIP_CLANG} @${CMAKE_CURRENT_SOURCE_DIR}/kernels/flags.txt ${source} -o ${name}.co
    COMMENT "Compiling ${name}.hip for gfx942")
  list(APPEND code_objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.co)
  list(APPEND names ${name})
endforeach()
set_source_files_properties(host/code.c PROPERTIES OBJECT_DEPENDS "${code_objects}")
execute_process(COMMAND ${IRGATE_HIP_CLANG} -dumpversion OUTPUT_VARIABLE clang_version
                OUTPUT_STRIP_TRAILING_WHITESPACE)

irgate_library(hip LINKS irgate_read ${CMAKE_DL_LIBS} m EXCLUDE "/hip/(backend|left_out)\\.c$")
target_include_directories(irgate_hip SYSTEM PUBLIC ${IRGATE_HIP_HEADERS})
target_compile_definitions(irgate_hip PUBLIC __HIP_PLATFORM_AMD__
  "HIP_CLANG_VERSION=\"${clang_version}\"" "HIP_CODE_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
irgate_backend(hip backend.c irgate_hip)

if(NOT BUILD_TESTING)
  return()
endif()

target_link_libraries(hip_backend_test PRIVATE irgate_cli_testing)

set(test_kernels ${CMAKE_CURRENT_SOURCE_DIR}/emulator/testdata/kernels.s)
add_custom_command(
  OUTPUT test_kernels.co DEPENDS ${test_kernels} VERBATIM
  COMMAND ${IRGATE_HIP_CLANG} --target=amdgcn-amd-amdhsa -mcpu=gfx942 ${test_kernels} -o test_kernels.co)
target_sources(hip_emulator_test PRIVATE test_kernels.co)

# What LLVM reads in the code objects. Without its tools, the tests that need this are skipped.
find_program(IRGATE_HIP_OBJDUMP llvm-objdump-19)
find_program(IRGATE_HIP_READELF llvm-readelf-19)
if(IRGATE_HIP_OBJDUMP AND IRGATE_HIP_READELF)
  foreach(name ${names})
    add_custom_command(
      OUTPUT ${name}.listing ${name}.notes DEPENDS ${name}.co VERBATIM
      COMMAND ${IRGATE_HIP_OBJDUMP} -d ${name}.co > ${name}.listing
      COMMAND ${IRGATE_HIP_READELF} --notes ${name}.co > ${name}.notes)
    target_sources(hip_code_test PRIVATE ${name}.listing)
  endforeach()
endif()

set(suites ${PROJECT_SOURCE_DIR}/suites)
add_test(NAME hip_gpu_suite COMMAND irgate run ${suites}/gpu --backend hip:device=emulator --no-db)
add_test(NAME hip_conformance
         COMMAND irgate run ${suites}/conformance ${suites}/iree ${suites}/dialects
                 --backend hip:device=emulator --no-db --allow unsupported)
