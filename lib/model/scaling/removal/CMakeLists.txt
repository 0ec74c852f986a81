goodput_library(scaling_removal PUBLIC goodput::scaling_capacity PRIVATE goodput::scaling_pricing)
