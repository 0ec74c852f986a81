find_package(CURL 7.87 REQUIRED)

goodput_library(http_client
  SOURCES client.cpp fetcher.cpp transfer.cpp
  PRIVATE goodput::base CURL::libcurl Threads::Threads)

find_package(Boost REQUIRED)
find_package(OpenSSL REQUIRED)

goodput_library(http_server SOURCES listener.cpp server.cpp target.cpp
                PRIVATE Boost::headers Threads::Threads)
# Apart, so that a program without TLS does not load OpenSSL.
goodput_library(https_server SOURCES tls_server.cpp
                PUBLIC goodput::http_server PRIVATE Boost::headers OpenSSL::SSL)
goodput_optimise_lightly(goodput_https_server)
