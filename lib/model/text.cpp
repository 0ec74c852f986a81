#include "model/text.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace goodput::model {

std::optional<int> parseCount(std::string_view text) {
  const auto number = base::parseNumber(text);
  if (!(number >= 1 && number <= 65535) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

bool matchesAny(const std::vector<std::string>& globs, std::string_view text) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
  });
}

std::string listSome(const std::vector<std::string>& items, std::string_view separator) {
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(items), 3);
  std::string list = fmt::to_string(fmt::join(items.begin(), items.begin() + shown, separator));
  if (std::ssize(items) > shown) list += fmt::format(" and {} more", std::ssize(items) - shown);
  return list;
}

std::string counted(long count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string clockTime(Time time) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace goodput::model
