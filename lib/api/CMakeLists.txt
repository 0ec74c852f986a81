find_package(yaml-cpp REQUIRED)

goodput_library(api PUBLIC goodput::model goodput::kube goodput::json PRIVATE fmt::fmt yaml-cpp)
