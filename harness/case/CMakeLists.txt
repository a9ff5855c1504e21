irgate_library(case LINKS irgate_verdict irgate_generate irgate_kernel irgate_import)
# The cache of reference results tells builds apart by it.
target_link_options(irgate_case INTERFACE LINKER:--build-id)
