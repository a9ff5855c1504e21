# What the backends of outside compilers share. It is no backend itself.
irgate_library(adapter LINKS irgate_read EXCLUDE "/adapter/backend\\.c$")

# irgate_driver(KIND [lib...]) makes a backend of the calling folder, which defines irg_the_driver.
function(irgate_driver kind)
  irgate_library(${kind}_driver LINKS irgate_adapter ${ARGN})
  irgate_backend(${kind} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/backend.c irgate_${kind}_driver)
endfunction()

irgate_embed(irgate_adapter irg_jax_reproducer ${CMAKE_CURRENT_SOURCE_DIR}/reproduce.py)
