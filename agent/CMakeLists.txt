goodput_library(agent PUBLIC goodput::base goodput::http_server
                PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
goodput_program(goodput-agent LIBRARIES goodput::agent CLI11::CLI11)
