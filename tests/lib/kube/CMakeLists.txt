goodput_test(kube LIBRARIES goodput::kube goodput::https_server goodput::support fmt::fmt)
