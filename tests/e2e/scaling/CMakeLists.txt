goodput_test(scaling_e2e
  LIBRARIES goodput::api goodput::cli goodput::fleet goodput::providers fmt::fmt
  PROGRAMS goodput-operator kubectl-goodput)
