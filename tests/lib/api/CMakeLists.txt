goodput_test(api LIBRARIES goodput::api)
