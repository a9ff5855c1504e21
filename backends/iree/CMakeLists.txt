irgate_driver(iree)
