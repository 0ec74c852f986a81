goodput_test(operator
  LIBRARIES goodput::operator goodput::fleet fmt::fmt
  PROGRAMS goodput-operator)
