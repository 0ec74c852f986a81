goodput_library(api PUBLIC goodput::model goodput::kube goodput::json PRIVATE fmt::fmt)
