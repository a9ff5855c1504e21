irgate_library(cli LINKS irgate_run irgate_reports TEST_LINKS irgate_cli_testing
               EXCLUDE "/cli/(main\\.c|testing/[^/]*)$")

add_executable(irgate main.c)
target_link_libraries(irgate PRIVATE irgate_cli)
set_target_properties(irgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
