# One target a folder. Its sources are the folder's C files, each foo_test.c is a test program, and
# each foo_fuzz.c a libFuzzer target.

# irgate_library(NAME [LINKS lib...] [TEST_LINKS lib...] [EXCLUDE regex]) makes irgate_NAME.
function(irgate_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "LINKS;TEST_LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.c$")
  set(fuzzers ${sources})
  list(FILTER fuzzers INCLUDE REGEX "_fuzz\\.c$")
  list(FILTER sources EXCLUDE REGEX "_(test|fuzz)\\.c$")

  add_library(irgate_${name} STATIC ${sources})
  target_link_libraries(irgate_${name} PUBLIC ${arg_LINKS})
  if(NOT BUILD_TESTING)
    return()
  endif()
  foreach(source ${fuzzers})
    get_filename_component(fuzzer ${source} NAME_WE)
    if(IRGATE_SANITIZE MATCHES "fuzzer-no-link")
      add_executable(${fuzzer} ${source})
      target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    else()
      add_library(${fuzzer} OBJECT ${source})  # So that it is still compiled and linted.
    endif()
    target_link_libraries(${fuzzer} PRIVATE irgate_${name})
  endforeach()
  foreach(source ${tests})
    get_filename_component(stem ${source} NAME_WE)
    set(test ${name}_${stem})
    add_executable(${test} ${source})
    target_link_libraries(${test} PRIVATE irgate_${name} ${arg_TEST_LINKS} PkgConfig::cmocka)
    target_compile_definitions(${test} PRIVATE IRGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               IRGATE_BUILD_DIR="${PROJECT_BINARY_DIR}")
    add_test(NAME ${test} COMMAND ${test})
    set_tests_properties(${test} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

# irgate_backend(KIND SOURCE [lib...]) makes backends/KIND.so beside the program, where workers look
# for it. SOURCE defines the ABI's one symbol.
function(irgate_backend kind source)
  add_library(irgate_backend_${kind} MODULE ${source})
  target_link_libraries(irgate_backend_${kind} PRIVATE ${ARGN})
  set_target_properties(irgate_backend_${kind} PROPERTIES
    PREFIX "" OUTPUT_NAME ${kind} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/backends)
  add_dependencies(program irgate_backend_${kind})
  set_property(GLOBAL APPEND PROPERTY IRGATE_BACKENDS irgate_backend_${kind})
endfunction()

# irgate_embed(TARGET SYMBOL FILE) gives TARGET the text of FILE, as `const char SYMBOL[]`.
function(irgate_embed target symbol file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${hex})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char ${symbol}[] = {${bytes}0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
