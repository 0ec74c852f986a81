goodput_library(scaling_demand PUBLIC goodput::scaling_capacity)
