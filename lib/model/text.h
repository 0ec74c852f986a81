#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

namespace goodput::model {

/// A whole number from 1 to 65,535, which covers ports and the sizes of gangs.
std::optional<int> parseCount(std::string_view text);

/// Whether any of the patterns matches; `*` stands for any run of characters and `?` for one.
bool matchesAny(const std::vector<std::string>& globs, std::string_view text);

/// "a, b, c and 4 more": the first few items, so that a message stays short on any fleet.
std::string listSome(const std::vector<std::string>& items, std::string_view separator = ", ");

/// "1 node", "3 nodes".
std::string counted(long count, std::string_view noun);

/// "2026-01-01 12:00:00 UTC".
std::string clockTime(Time time);

}  // namespace goodput::model
