#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace goodput::model {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

inline double toSeconds(Duration span) { return std::chrono::duration<double>(span).count(); }
inline double toHours(Duration span) { return toSeconds(span) / 3600; }
inline Duration fromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// Reads a duration as Go writes it ("90s", "1h30m"), and also days ("30d"). Refuses negative
/// spans and those over a century.
std::optional<Duration> parseDuration(std::string_view text);

/// The two largest units: "2h07m", "1m30s", "45s". parseDuration reads it back.
std::string formatDuration(Duration span);

}  // namespace goodput::model
