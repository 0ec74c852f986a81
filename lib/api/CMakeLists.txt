find_package(yaml-cpp REQUIRED)

goodput_library(api PUBLIC goodput::model goodput::kube goodput::json
                PRIVATE goodput::base fmt::fmt yaml-cpp)
