goodput_add_folders(.)
goodput_library(scaling
  PUBLIC goodput::scaling_types goodput::scaling_actions goodput::scaling_admission
         goodput::scaling_capacity goodput::scaling_demand goodput::scaling_explain
         goodput::scaling_inventory goodput::scaling_pricing goodput::scaling_removal
         goodput::scaling_storage)
