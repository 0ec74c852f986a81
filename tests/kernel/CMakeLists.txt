goodput_test(kernel LIBRARIES goodput::rig)
