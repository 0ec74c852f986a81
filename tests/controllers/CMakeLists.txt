goodput_test(controllers LIBRARIES goodput::controllers goodput::support fmt::fmt
  PROGRAMS goodput-operator)
