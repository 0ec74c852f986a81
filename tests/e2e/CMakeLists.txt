goodput_test(e2e LIBRARIES goodput::fleet fmt::fmt PROGRAMS goodput-operator)
goodput_add_folders(.)
