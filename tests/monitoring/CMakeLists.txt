goodput_test(monitoring
  LIBRARIES goodput::operator goodput::fleet fmt::fmt
  PROGRAMS goodput-operator)
