goodput_test(release LIBRARIES goodput::fleet fmt::fmt
             PROGRAMS goodput-operator goodput-agent kubectl-goodput)
