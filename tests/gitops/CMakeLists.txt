goodput_test(gitops LIBRARIES goodput::fleet goodput::pki absl::strings fmt::fmt
             PROGRAMS goodput-operator)
