#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace goodput::kube {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// Reads RFC 3339, with any offset and any number of fractional digits.
std::optional<Time> parseTime(std::string_view text);
/// As metav1.Time: 2026-01-02T03:04:05Z.
std::string formatTime(Time time);
/// As metav1.MicroTime: 2026-01-02T03:04:05.678000Z.
std::string formatMicroTime(Time time);
/// The wall clock, for timestamps that people read. It can step, so never time anything by it.
Time wallClock();

}  // namespace goodput::kube
