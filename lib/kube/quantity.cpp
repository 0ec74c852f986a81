#include "kube/quantity.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace goodput::kube {
namespace {

struct Suffix {
  std::string_view text;
  double multiplier = 1;
  // 0.001 has no exact double, so dividing keeps "700m" equal to 0.7.
  double divisor = 1;
};

constexpr std::array<Suffix, 16> suffixes{{
    {""},
    {"n", 1, 1e9},
    {"u", 1, 1e6},
    {"m", 1, 1e3},
    {"k", 1e3},
    {"M", 1e6},
    {"G", 1e9},
    {"T", 1e12},
    {"P", 1e15},
    {"E", 1e18},
    {"Ki", 0x1p10},
    {"Mi", 0x1p20},
    {"Gi", 0x1p30},
    {"Ti", 0x1p40},
    {"Pi", 0x1p50},
    {"Ei", 0x1p60},
}};

}  // namespace

std::optional<double> parseQuantity(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  // from_chars would also take "inf", "nan" and a second sign.
  if (text.find_first_of("0123456789.") != 0) return std::nullopt;

  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{}) return std::nullopt;
  const auto* suffix =
      std::ranges::find(suffixes, std::string_view(end, text.end()), &Suffix::text);
  if (suffix == suffixes.end()) return std::nullopt;
  const bool hasExponent = std::string_view(text.begin(), end).find_first_of("eE") != text.npos;
  if (hasExponent && !suffix->text.empty()) return std::nullopt;

  const double magnitude = std::min(number * suffix->multiplier / suffix->divisor, 0x1p63);
  return negative ? -magnitude : magnitude;
}

}  // namespace goodput::kube
