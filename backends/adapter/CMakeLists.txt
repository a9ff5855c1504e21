# What the backends of outside compilers share. It is no backend itself.
irgate_library(adapter LINKS irgate_read EXCLUDE "/adapter/backend\\.c$")

# irgate_embed(TARGET SYMBOL FILE) gives TARGET the text of FILE, as `const char SYMBOL[]`.
function(irgate_embed target symbol file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${hex})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char ${symbol}[] = {${bytes}0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()

# irgate_driver(KIND [lib...]) makes a backend of the calling folder, which defines irg_the_driver.
function(irgate_driver kind)
  irgate_library(${kind}_driver LINKS irgate_adapter ${ARGN})
  irgate_backend(${kind} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/backend.c irgate_${kind}_driver)
endfunction()

irgate_embed(irgate_adapter irg_jax_reproducer ${CMAKE_CURRENT_SOURCE_DIR}/reproduce.py)
