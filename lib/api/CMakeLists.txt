goodput_library(api PUBLIC goodput::model goodput::scaling goodput::kube goodput::json
                PRIVATE goodput::base absl::strings fmt::fmt)
