irgate_library(builds LINKS irgate_bisect irgate_run)
