irgate_library(reports LINKS irgate_gate irgate_bisect)
include(dashboard/embed.cmake)
