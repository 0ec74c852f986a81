goodput_test(controllers LIBRARIES goodput::controllers goodput::support PROGRAMS goodput-operator)
