#include "kube/time.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::kube {
namespace {

using namespace std::chrono;

constexpr std::string_view decimalDigits = "0123456789";

/// Whether `text` has the given shape, in which 0 stands for any digit.
bool shaped(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char got, char wanted) {
    return wanted == '0' ? got >= '0' && got <= '9' : got == wanted;
  });
}

int number(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

/// Reads HH:MM.
std::optional<minutes> parseClock(std::string_view text) {
  if (!shaped(text, "00:00")) return std::nullopt;
  const hours hour{number(text.substr(0, 2))};
  const minutes minute{number(text.substr(3))};
  if (hour > 23h || minute > 59min) return std::nullopt;
  return hour + minute;
}

std::optional<minutes> parseOffset(std::string_view text) {
  if (text == "Z") return 0min;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const auto offset = parseClock(text.substr(1));
  return offset && text.starts_with('-') ? -*offset : offset;
}

std::string formatSeconds(Time time) {
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", int(date.year()),
                     unsigned(date.month()), unsigned(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

}  // namespace

std::optional<Time> parseTime(std::string_view text) {
  constexpr std::string_view layout = "0000-00-00T00:00:00";
  if (!shaped(text.substr(0, layout.size()), layout)) return std::nullopt;
  const auto date =
      year(number(text.substr(0, 4))) / number(text.substr(5, 2)) / number(text.substr(8, 2));
  const auto clock = parseClock(text.substr(11, 5));
  const seconds second{number(text.substr(17, 2))};
  text.remove_prefix(layout.size());

  std::string fraction;
  if (text.starts_with('.')) {
    fraction = text.substr(1, text.find_first_not_of(decimalDigits, 1) - 1);
    if (fraction.empty()) return std::nullopt;
    text.remove_prefix(1 + fraction.size());
  }
  fraction.resize(3, '0');

  const auto offset = parseOffset(text);
  if (!date.ok() || !clock || second > 59s || !offset) return std::nullopt;
  return sys_days(date) + *clock + second + milliseconds(number(fraction)) - *offset;
}

std::string formatTime(Time time) { return formatSeconds(time) + "Z"; }

std::string formatMicroTime(Time time) {
  return fmt::format("{}.{:03}000Z", formatSeconds(time), (time - floor<seconds>(time)).count());
}

Time wallClock() { return floor<milliseconds>(system_clock::now()); }

}  // namespace goodput::kube
