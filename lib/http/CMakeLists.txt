find_package(CURL 7.85 REQUIRED)

goodput_library(http_client
  SOURCES client.cpp
  PRIVATE CURL::libcurl Threads::Threads)
