#pragma once

#include <string_view>

namespace goodput::base {

inline std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r\n") {
  const auto first = text.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

}  // namespace goodput::base
