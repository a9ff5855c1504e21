irgate_library(gate LINKS irgate_history TEST_LINKS irgate_simulation
               EXCLUDE "/gate/simulation/[^/]*$")

if(BUILD_TESTING)
  add_library(irgate_simulation STATIC simulation/model.c simulation/study.c)
  target_link_libraries(irgate_simulation PUBLIC irgate_gate)
  add_executable(irgate_simulate simulation/main.c)
  target_link_libraries(irgate_simulate PRIVATE irgate_simulation)
endif()
