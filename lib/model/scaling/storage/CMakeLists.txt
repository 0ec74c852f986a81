goodput_library(scaling_storage PUBLIC goodput::scaling_capacity)
