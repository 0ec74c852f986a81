goodput_test(http_client LIBRARIES goodput::http_client goodput::https_server goodput::support)
