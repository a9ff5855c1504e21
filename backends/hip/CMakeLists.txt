set(missing "")
if(NOT IRGATE_HIP_CLANG)
  list(APPEND missing clang-19)
endif()
if(NOT IRGATE_HIP_LLD)
  list(APPEND missing lld-19)
endif()
list(APPEND missing ${irgate_emulator_lacks})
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

irgate_library(hip LINKS irgate_read irgate_emulator EXCLUDE "/hip/(backend|left_out)\\.c$")
add_dependencies(irgate_hip irgate_emulator_runtime)
target_compile_definitions(irgate_hip PUBLIC
  "HIP_CLANG_VERSION=\"${clang_version}\"" "HIP_CODE_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
irgate_backend(hip backend.c irgate_hip)

if(NOT BUILD_TESTING)
  return()
endif()

target_link_libraries(hip_backend_test PRIVATE irgate_cli_testing)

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
