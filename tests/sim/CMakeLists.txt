goodput_test(sim LIBRARIES goodput::sim goodput::support)
