goodput_test(replicas LIBRARIES goodput::fleet goodput::model fmt::fmt PROGRAMS goodput-operator)
