goodput_test(placement LIBRARIES goodput::api goodput::fleet fmt::fmt PROGRAMS goodput-operator)
