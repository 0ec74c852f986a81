goodput_library(providers PUBLIC goodput::model goodput::kube goodput::rpc
  PRIVATE goodput::api absl::strings fmt::fmt)
