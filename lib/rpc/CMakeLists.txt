find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET grpc++)

# Generated code is system code: neither warnings nor clang-tidy apply to it.
file(GLOB protos CONFIGURE_DEPENDS protos/*.proto)
add_library(goodput_protos STATIC)
protobuf_generate(TARGET goodput_protos PROTOS ${protos})
target_include_directories(goodput_protos SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(goodput_protos PRIVATE -O1 -w)
target_link_libraries(goodput_protos PUBLIC protobuf::libprotobuf-lite)

goodput_library(rpc PUBLIC goodput_protos PRIVATE goodput::pki goodput::settings PkgConfig::GRPC)
goodput_optimise_lightly(goodput_rpc)
