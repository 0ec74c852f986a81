goodput_library(settings)
