goodput_test(pause
  LIBRARIES goodput::cli goodput::fleet fmt::fmt
  PROGRAMS kubectl-goodput goodput-operator)
