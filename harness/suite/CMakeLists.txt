pkg_check_modules(nettle REQUIRED IMPORTED_TARGET GLOBAL nettle)
irgate_library(suite LINKS irgate_compare irgate_kernel irgate_read PkgConfig::nettle
               irgate_net)
# The cache of reference results tells builds apart by it.
target_link_options(irgate_suite INTERFACE LINKER:--build-id)
