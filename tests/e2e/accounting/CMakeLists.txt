goodput_test(accounting_e2e LIBRARIES goodput::fleet fmt::fmt PROGRAMS goodput-operator)
