#include "cli/input/file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "cli/command.h"

namespace goodput::cli {

std::string readInput(const std::string& path) {
  constexpr std::size_t largestBytes = std::size_t{16} << 20;
  // /dev/stdin cannot be opened where a parent process passes a socket.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();

  std::string text;
  std::array<char, 65536> piece{};
  while (file && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
    if (text.size() > largestBytes) throw UsageError(path + " is larger than 16 MiB");
  }
  if (!file || std::ferror(file) != 0) {
    throw UsageError(
        fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

}  // namespace goodput::cli
