#include "agent/text.h"

#include <array>

namespace goodput::agent {

Words split(std::string_view text, std::string_view separators) {
  std::array<bool, 256> separates{};
  for (const unsigned char separator : separators) separates[separator] = true;

  Words parts;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() && !separates[static_cast<unsigned char>(text[i])]) continue;
    if (i > start) parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  return parts;
}

std::string_view between(std::string_view text, std::string_view start, std::string_view ends) {
  const auto at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find_first_of(ends));
}

std::optional<double> numberAt(const Words& columns, std::size_t index) {
  return index < columns.size() ? parseNumber(columns[index]) : std::nullopt;
}

std::optional<double> numberAfter(std::string_view text, std::string_view key) {
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    const auto columns = words(text.substr(at, text.find('\n', at) - at));
    if (columns.front() == key) return numberAt(columns, 1);
  }
  return {};
}

}  // namespace goodput::agent
