goodput_library(scaling_inventory PUBLIC goodput::scaling_types
                PRIVATE goodput::base goodput::scaling_capacity)
