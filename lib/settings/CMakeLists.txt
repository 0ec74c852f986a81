goodput_library(settings PRIVATE goodput::base)
