goodput_test(scripts LIBRARIES goodput::support)
