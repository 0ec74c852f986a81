goodput_library(scaling_pricing PUBLIC goodput::scaling_capacity)
