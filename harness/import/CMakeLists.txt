irgate_library(import LINKS irgate_read)
irgate_embed(irgate_import irg_jaxlib_importer ${CMAKE_CURRENT_SOURCE_DIR}/print_module.py)
