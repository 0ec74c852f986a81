goodput_library(providers HEADERS json PUBLIC goodput::scaling_types goodput::kube goodput::rpc
  PRIVATE goodput::api absl::strings fmt::fmt)
goodput_optimise_lightly(goodput_providers)
