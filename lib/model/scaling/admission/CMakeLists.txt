goodput_library(scaling_admission PUBLIC goodput::scaling_capacity PRIVATE goodput::scaling_pricing)
