#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace goodput::cli {

using OnRow = std::function<void(int line, const std::vector<std::string>& fields)>;

/// Visits each row with just these columns, in this order. The header names them, in any order and
/// case. Commas, semicolons or tabs separate fields. Throws UsageError.
void readCsv(std::string_view text, const std::string& file,
             const std::vector<std::string_view>& columns, const OnRow& onRow);

inline std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace goodput::cli
