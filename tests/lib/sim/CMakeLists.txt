goodput_test(sim LIBRARIES goodput::openb goodput::support)
