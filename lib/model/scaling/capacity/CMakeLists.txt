goodput_library(scaling_capacity PUBLIC goodput::scaling_types)
