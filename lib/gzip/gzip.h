#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace goodput::gzip {

std::string compress(std::string_view text);
/// Throws std::runtime_error if the bytes are damaged, or expand to more than `most`.
std::string expand(std::string_view bytes, std::size_t most);

}  // namespace goodput::gzip
