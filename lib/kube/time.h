#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace goodput::kube {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// Reads RFC 3339, with any offset and any number of fractional digits.
std::optional<Time> parseTime(std::string_view text);
/// Reads a Date header.
std::optional<Time> parseHttpDate(std::string_view text);
/// As metav1.Time: 2026-01-02T03:04:05Z.
std::string formatTime(Time time);
/// As metav1.MicroTime: 2026-01-02T03:04:05.678000Z.
std::string formatMicroTime(Time time);
/// The wall clock, for timestamps that people read. It can step, so never time anything by it.
Time wallClock();
/// Makes wallClock() agree with the API server's from now on, if that is more than seconds off.
/// Returns by how much it was moved.
std::chrono::milliseconds followClock(Time serverTime);
/// How far followClock() has moved it.
std::chrono::milliseconds clockCorrection();

}  // namespace goodput::kube
