goodput_library(sim PUBLIC goodput::model goodput::scaling PRIVATE fmt::fmt Threads::Threads)
