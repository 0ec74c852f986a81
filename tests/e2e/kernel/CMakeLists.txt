goodput_test(kernel LIBRARIES goodput::rig PROGRAMS goodput-operator)
