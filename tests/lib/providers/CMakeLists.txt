goodput_test(providers LIBRARIES goodput::fleet goodput::api goodput::providers fmt::fmt
             PROGRAMS goodput-operator)
