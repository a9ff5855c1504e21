irgate_library(generate LINKS irgate_reference)
target_compile_options(irgate_generate PRIVATE ${IRGATE_VECTORIZING})
