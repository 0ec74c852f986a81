goodput_test(monitoring
  LIBRARIES goodput::operator goodput::fleet
  PROGRAMS goodput-operator)
