goodput_library(scaling_explain PUBLIC goodput::scaling_types PRIVATE fmt::fmt)
