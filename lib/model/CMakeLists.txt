goodput_library(model PRIVATE goodput::base fmt::fmt)
