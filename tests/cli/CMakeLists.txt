goodput_test(cli
  LIBRARIES goodput::cli goodput::fleet fmt::fmt
  PROGRAMS kubectl-goodput goodput-operator)
