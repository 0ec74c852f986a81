find_package(OpenSSL REQUIRED)

goodput_library(pki PRIVATE OpenSSL::Crypto)
