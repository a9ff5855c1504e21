irgate_driver(xla)
irgate_embed(irgate_xla_driver irg_xla_server ${CMAKE_CURRENT_SOURCE_DIR}/server.py)
