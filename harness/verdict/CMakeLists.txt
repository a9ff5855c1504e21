irgate_library(verdict LINKS irgate_reference irgate_result TEST_LINKS irgate_read)
target_compile_options(irgate_verdict PRIVATE ${IRGATE_VECTORIZING})
