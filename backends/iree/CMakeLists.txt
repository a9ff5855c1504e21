irgate_driver(iree ${CMAKE_DL_LIBS})
irgate_embed(irgate_iree_driver iree_comparer ${CMAKE_CURRENT_SOURCE_DIR}/compare.py)
