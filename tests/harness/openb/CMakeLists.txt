goodput_library(openb PUBLIC goodput::sim)
