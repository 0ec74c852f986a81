goodput_library(api HEADERS json PUBLIC goodput::model goodput::scaling goodput::kube goodput::json
                PRIVATE goodput::base goodput::gzip absl::strings fmt::fmt)
