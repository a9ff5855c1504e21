add_executable(print_programs print_programs.c)
target_link_libraries(print_programs PRIVATE irgate_read)

if(NOT BUILD_TESTING)
  return()
endif()

foreach(test coverage_test iree_coverage_test)
  add_executable(suites_${test} ${test}.c)
  target_link_libraries(suites_${test} PRIVATE irgate_read PkgConfig::cmocka)
  target_compile_definitions(suites_${test} PRIVATE IRGATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME suites_${test} COMMAND suites_${test})
endforeach()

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
irgate_suite_test(iree reference)
irgate_suite_test(iree cpu)
irgate_suite_test(jax reference --allow weak)
irgate_suite_test(jax cpu)
irgate_suite_test(kernels reference)

# A pass says what was taken out of the test.
irgate_suite_test(jax/sharded/constraints cpu)
irgate_suite_test(jax/debug_print cpu)
set_tests_properties(suites_jax/sharded/constraints_on_cpu PROPERTIES
                     PASS_REGULAR_EXPRESSION "it ran on one device, without its shardings")
set_tests_properties(suites_jax/debug_print_on_cpu PROPERTIES
                     PASS_REGULAR_EXPRESSION "its host callbacks were left out")
