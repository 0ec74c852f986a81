goodput_test(http_server LIBRARIES goodput::https_server goodput::http_client goodput::support)
