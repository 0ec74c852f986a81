goodput_library(providers PUBLIC goodput::model goodput::kube goodput::rpc
  PRIVATE goodput::api fmt::fmt)
