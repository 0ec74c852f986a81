goodput_library(providers PUBLIC goodput::scaling_types goodput::kube goodput::rpc
  PRIVATE goodput::api absl::strings fmt::fmt)
