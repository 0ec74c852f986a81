goodput_library(model PRIVATE fmt::fmt)
