#include "settings/files.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace goodput::settings {

std::string readFile(const std::string& path) {
  constexpr std::size_t maxBytes = std::size_t{16} << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 4096> piece;
  while (file.read(piece.data(), piece.size()).gcount() > 0) {
    text.append(piece.data(), file.gcount());
    if (text.size() > maxBytes) throw Error(path + " is larger than 16 MiB");
  }
  if (!file.eof()) {
    throw Error("cannot read " + path + ": " + std::generic_category().message(errno));
  }
  return text;
}

std::string readValue(const std::string& path) {
  constexpr std::string_view padding = " \t\r\n\xEF\xBB\xBF";
  const std::string text = readFile(path);
  const auto first = text.find_first_not_of(padding);
  if (first == std::string::npos) throw Error(path + " is empty");
  return text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

}  // namespace goodput::settings
