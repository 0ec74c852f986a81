#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace goodput::agent {

using base::parseNumber;
using base::trimmed;
using Words = std::vector<std::string_view>;

/// The non-empty parts between any of the `separators`.
Words split(std::string_view text, std::string_view separators);
inline Words lines(std::string_view text) { return split(text, "\r\n"); }
inline Words words(std::string_view text) { return split(text, " \t\r\n"); }

/// What stands after the first `start` and before the next of the `ends`; empty without `start`.
std::string_view between(std::string_view text, std::string_view start, std::string_view ends);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The number in that column, if there is such a column.
std::optional<double> numberAt(const Words& columns, std::size_t index);

/// The first number on the line that begins with the word `key`.
std::optional<double> numberAfter(std::string_view text, std::string_view key);

inline std::optional<double> times(std::optional<double> value, double factor) {
  return value ? std::optional(*value * factor) : value;
}

/// Dividing, unlike multiplying by a fraction, keeps 43850 thousandths at exactly 43.85.
inline std::optional<double> over(std::optional<double> value, double divisor) {
  return value ? std::optional(*value / divisor) : value;
}

}  // namespace goodput::agent
