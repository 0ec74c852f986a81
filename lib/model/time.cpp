#include "model/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace goodput::model {
namespace {

// "ms" comes before "m", which is a prefix of it.
constexpr std::array<std::pair<std::string_view, double>, 8> unitSeconds{{
    {"ns", 1e-9},
    {"us", 1e-6},
    {"µs", 1e-6},
    {"ms", 1e-3},
    {"s", 1},
    {"m", 60},
    {"h", 3600},
    {"d", 86400},
}};

constexpr double centurySeconds = 100 * 365.25 * 86400;

}  // namespace

std::optional<Duration> parseDuration(std::string_view text) {
  if (text == "0") return 0ms;
  double seconds = 0;
  do {
    double count = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), count, std::chars_format::fixed);
    if (error != std::errc{} || !(count >= 0)) return std::nullopt;
    text.remove_prefix(end - text.data());

    const auto* unit = std::ranges::find_if(
        unitSeconds, [&](const auto& candidate) { return text.starts_with(candidate.first); });
    if (unit == unitSeconds.end()) return std::nullopt;
    text.remove_prefix(unit->first.size());
    seconds += count * unit->second;
  } while (!text.empty());
  if (seconds > centurySeconds) return std::nullopt;
  return fromSeconds(seconds);
}

std::string formatDuration(Duration span) {
  if (span > 0s && span < 1s) return fmt::format("{}ms", span.count());
  const auto twoUnits = [](long small, char bigUnit, char smallUnit) {
    return small % 60 == 0 ? fmt::format("{}{}", small / 60, bigUnit)
                           : fmt::format("{}{}{:02}{}", small / 60, bigUnit, small % 60, smallUnit);
  };
  const long seconds = std::chrono::round<std::chrono::seconds>(std::max(span, 0ms)).count();
  if (seconds >= 3600) return twoUnits(seconds / 60, 'h', 'm');
  if (seconds >= 60) return twoUnits(seconds, 'm', 's');
  return fmt::format("{}s", seconds);
}

}  // namespace goodput::model
