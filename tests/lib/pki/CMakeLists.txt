goodput_test(pki LIBRARIES goodput::pki goodput::support)
