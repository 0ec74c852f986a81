goodput_library(scaling_types PUBLIC goodput::model)
