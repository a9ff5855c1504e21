irgate_library(suite LINKS irgate_case irgate_net)
