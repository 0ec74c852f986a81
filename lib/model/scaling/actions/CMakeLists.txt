goodput_library(scaling_actions PUBLIC goodput::scaling_capacity)
