goodput_test(helm LIBRARIES goodput::fleet goodput::pki absl::strings fmt::fmt
             PROGRAMS goodput-operator)
