irgate_library(reports LINKS irgate_history)
include(dashboard/embed.cmake)
