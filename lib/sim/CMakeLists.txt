goodput_library(sim PUBLIC goodput::model PRIVATE fmt::fmt Threads::Threads)
