#include "base/files.h"

#include <unistd.h>

#include <array>

namespace goodput::base {

std::optional<std::string> readToEnd(int descriptor, std::size_t maxBytes) {
  if (descriptor < 0) return std::nullopt;
  std::string text;
  std::array<char, 16 << 10> chunk;
  while (text.size() <= maxBytes) {
    const auto size = read(descriptor, chunk.data(), chunk.size());
    if (size == 0) return text;
    if (size > 0) text.append(chunk.data(), size);
    if (size < 0 && errno != EINTR) return std::nullopt;
  }
  errno = EFBIG;
  return std::nullopt;
}

}  // namespace goodput::base
