goodput_test(http_server LIBRARIES goodput::http_server)
