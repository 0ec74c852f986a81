goodput_library(model PRIVATE goodput::base fmt::fmt)
goodput_add_folders(.)
