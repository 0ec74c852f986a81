goodput_test(faults LIBRARIES goodput::fleet goodput::https_server goodput::telemetry fmt::fmt
             PROGRAMS goodput-operator)
