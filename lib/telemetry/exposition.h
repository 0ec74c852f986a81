#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace goodput::telemetry {

struct Label {
  std::string_view name;
  std::string_view value;
};

/// One line of a page, or one result of a query. Its text lasts only for the call it is passed to.
struct Series {
  std::string_view metric;
  std::span<const Label> labels;
  double value = 0;

  /// Empty when absent, which Prometheus treats as the same.
  std::string_view operator[](std::string_view name) const {
    for (const Label& label : labels) {
      if (label.name == name) return label.value;
    }
    return {};
  }
  /// The first of these that has a value.
  template <typename... Names>
  std::string_view firstOf(std::string_view name, Names... others) const {
    const auto value = (*this)[name];
    if constexpr (sizeof...(others) > 0) return value.empty() ? firstOf(others...) : value;
    return value;
  }
};

inline constexpr std::size_t largestPageBytes = std::size_t{16} << 20;
/// A tenant's page is untrusted, so it gets a tighter limit than an exporter's.
inline constexpr std::size_t largestPodPageBytes = std::size_t{2} << 20;
inline constexpr std::size_t longestLineBytes = std::size_t{16} << 10;
inline constexpr std::size_t mostLabels = 64;

/// Reads Prometheus's text format. Lines whose metric is not `wanted` are skipped unparsed, which
/// is most of a page. A bad line costs that line alone; returns how many there were.
int parseExposition(std::string_view page, const std::function<bool(std::string_view)>& wanted,
                    const std::function<void(const Series&)>& visit);

}  // namespace goodput::telemetry
