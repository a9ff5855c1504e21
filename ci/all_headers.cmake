# One program that includes every header of the harness and the reports, and links all their code.
# It builds only while no type, macro or function has two meanings.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} harness/*.h reports/*.h)
list(FILTER headers EXCLUDE REGEX "/testdata/")  # Earlier releases' copies.
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"")
list(JOIN headers "\n" includes)
file(CONFIGURE OUTPUT all_headers.c CONTENT "@includes@\n\nint main(void) { return 0; }\n" @ONLY)

add_executable(all_headers ${PROJECT_BINARY_DIR}/all_headers.c)
list(TRANSFORM harness_folders PREPEND irgate_ OUTPUT_VARIABLE libraries)
target_link_libraries(all_headers PRIVATE
  -Wl,--whole-archive ${libraries} irgate_reports -Wl,--no-whole-archive
  irgate_cli_testing PkgConfig::loaded_on_demand)
