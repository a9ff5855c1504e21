irgate_library(tensor LINKS irgate_base)
target_compile_options(irgate_tensor PRIVATE ${IRGATE_VECTORIZING})
