#include "http/target.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace goodput::http {
namespace {

std::optional<std::string> percentDecoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const auto digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        return {};
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

/// Removes and returns what stands before the first `separator`.
std::string_view take(std::string_view& text, char separator) {
  const auto head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

}  // namespace

bool decodeTarget(std::string_view target, Call& call) {
  const auto path = percentDecoded(take(target, '?'));
  if (!path) return false;
  call.path = *path;

  std::string query(target);
  std::ranges::replace(query, '+', ' ');
  for (std::string_view rest = query; !rest.empty();) {
    auto pair = take(rest, '&');
    const auto name = percentDecoded(take(pair, '='));
    const auto value = percentDecoded(pair);
    if (!name || !value) return false;
    call.query.emplace(*name, *value);
  }
  return true;
}

}  // namespace goodput::http
