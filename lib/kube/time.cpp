#include "kube/time.h"

#include <absl/time/time.h>

#include <algorithm>
#include <atomic>

namespace goodput::kube {
namespace {

std::atomic<std::chrono::milliseconds> correction;

/// Whether `text` has the given shape, in which 0 stands for any digit.
bool shaped(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char got, char wanted) {
    return wanted == '0' ? got >= '0' && got <= '9' : got == wanted;
  });
}

/// Abseil checks each field's range, but it also takes "infinite-future", blanks, lower case, short
/// fields and a 60th second, which Kubernetes does not.
bool hasStrictForm(std::string_view text) {
  constexpr std::string_view layout = "0000-00-00T00:00:00";
  if (!shaped(text.substr(0, layout.size()), layout) || text[layout.size() - 2] > '5') return false;
  const auto zone =
      text.substr(std::min(text.find_first_not_of(".0123456789", layout.size()), text.size()));
  return zone == "Z" || shaped(zone, "+00:00") || shaped(zone, "-00:00");
}

std::string formatUtc(const char* format, Time time) {
  return absl::FormatTime(format, absl::FromUnixMillis(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace

std::optional<Time> parseTime(std::string_view text) {
  absl::Time time;
  if (!hasStrictForm(text) ||
      !absl::ParseTime(absl::RFC3339_full, std::string(text), &time, nullptr)) {
    return std::nullopt;
  }
  return Time(std::chrono::milliseconds(absl::ToUnixMillis(time)));
}

std::optional<Time> parseHttpDate(std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", std::string(text), &time, nullptr)) {
    return std::nullopt;
  }
  return Time(std::chrono::milliseconds(absl::ToUnixMillis(time)));
}

std::string formatTime(Time time) { return formatUtc("%E4Y-%m-%dT%H:%M:%SZ", time); }

std::string formatMicroTime(Time time) { return formatUtc("%E4Y-%m-%dT%H:%M:%E6SZ", time); }

Time wallClock() {
  return std::chrono::floor<Time::duration>(std::chrono::system_clock::now()) + clockCorrection();
}

std::chrono::milliseconds followClock(Time serverTime) {
  // A Date header has whole seconds, and takes time to arrive.
  const auto behind = serverTime - wallClock();
  if (std::chrono::abs(behind) < std::chrono::seconds(5)) return {};
  correction = clockCorrection() + behind;
  return behind;
}

std::chrono::milliseconds clockCorrection() { return correction; }

}  // namespace goodput::kube
