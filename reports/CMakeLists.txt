irgate_library(reports LINKS irgate_gate)
include(dashboard/embed.cmake)
