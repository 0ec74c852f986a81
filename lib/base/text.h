#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace goodput::base {

inline std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r\n") {
  const auto first = text.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

/// Absent unless the whole text is a finite number.
std::optional<double> parseNumber(std::string_view text);

/// Whether a POSIX extended regular expression occurs in the text. One that does not compile
/// counts as a match.
bool matchesPattern(const std::string& pattern, const std::string& text);

}  // namespace goodput::base
