pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
irgate_library(history LINKS irgate_base PkgConfig::sqlite TEST_LINKS irgate_simulation
               EXCLUDE "/history/simulation/[^/]*$")

if(BUILD_TESTING)
  add_library(irgate_simulation STATIC simulation/model.c simulation/study.c)
  target_link_libraries(irgate_simulation PUBLIC irgate_history)
  add_executable(irgate_simulate simulation/main.c)
  target_link_libraries(irgate_simulate PRIVATE irgate_simulation)
endif()
