irgate_library(cli LINKS irgate_fuzz irgate_builds irgate_kernel irgate_net irgate_reports
               TEST_LINKS irgate_cli_testing
               EXCLUDE "/cli/(main\\.c|testing/[^/]*|testdata/.*)$")

add_executable(irgate main.c)
target_link_libraries(irgate PRIVATE irgate_cli)
set_target_properties(irgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(program irgate)

if(BUILD_TESTING)
  add_library(irgate_unruly_backend MODULE testing/unruly_backend.c)
  set_target_properties(irgate_unruly_backend PROPERTIES PREFIX "" OUTPUT_NAME unruly)

  add_library(irgate_fusing_backend MODULE testing/fusing_backend.c)
  target_compile_definitions(irgate_fusing_backend PRIVATE
                             FAULTY_LIBRARY="$<TARGET_FILE:irgate_backend_faulty>")
  target_link_libraries(irgate_fusing_backend PRIVATE ${CMAKE_DL_LIBS})

  add_library(irgate_paced_backend MODULE testing/paced_backend.c)
  set_target_properties(irgate_paced_backend PROPERTIES PREFIX "" OUTPUT_NAME paced)
  target_link_libraries(irgate_paced_backend PRIVATE ${CMAKE_DL_LIBS})

  add_library(irgate_plugin_0_1_0 MODULE testdata/release_0.1.0/plugin.c)
  set_target_properties(irgate_plugin_0_1_0 PROPERTIES PREFIX "" OUTPUT_NAME plugin_0_1_0)
  add_dependencies(cli_release_test irgate_plugin_0_1_0)

  add_library(irgate_cli_testing STATIC testing/sandbox.c)
  target_link_libraries(irgate_cli_testing PUBLIC irgate_tensor irgate_history PkgConfig::cmocka)
  target_compile_definitions(irgate_cli_testing PUBLIC IRGATE_PROGRAM="$<TARGET_FILE:irgate>"
                             UNRULY="plugin:path=$<TARGET_FILE:irgate_unruly_backend>"
                             FUSING="plugin:path=$<TARGET_FILE:irgate_fusing_backend>"
                             PACED="plugin:path=$<TARGET_FILE:irgate_paced_backend>,library=$<TARGET_FILE:irgate_backend_faulty>")
  add_dependencies(irgate_cli_testing program irgate_unruly_backend irgate_fusing_backend
                   irgate_paced_backend)
endif()
