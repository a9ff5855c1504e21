add_executable(print_programs print_programs.c)
target_link_libraries(print_programs PRIVATE irgate_read)

if(NOT BUILD_TESTING)
  return()
endif()

add_executable(suites_coverage_test coverage_test.c)
target_link_libraries(suites_coverage_test PRIVATE irgate_read PkgConfig::cmocka)
target_compile_definitions(suites_coverage_test PRIVATE IRGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME suites_coverage_test COMMAND suites_coverage_test)

function(irgate_suite_test folder backend)
  set(test suites_${folder}_on_${backend})
  add_test(NAME ${test} COMMAND irgate run ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
                                --backend ${backend} --no-bench --no-db ${ARGN})
  set_tests_properties(${test} PROPERTIES TIMEOUT 900)
endfunction()

irgate_suite_test(conformance reference)
irgate_suite_test(conformance cpu --allow unsupported)
irgate_suite_test(models cpu)
irgate_suite_test(dialects cpu)
