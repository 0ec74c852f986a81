find_package(ZLIB REQUIRED)

goodput_library(gzip PRIVATE ZLIB::ZLIB)
