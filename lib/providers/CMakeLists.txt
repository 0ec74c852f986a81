goodput_library(providers PUBLIC goodput::model goodput::kube PRIVATE goodput::api fmt::fmt)
