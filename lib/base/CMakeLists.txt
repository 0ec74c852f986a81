goodput_library(base)
