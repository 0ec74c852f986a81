#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/report/page.h"

namespace goodput::cli::html {

/// An SVG drawing with margins for its axes. Places are shares of the area within them, from the
/// bottom left. A `style` is a class of report.css, and a `tip` shows under the pointer.
class Plot {
 public:
  /// Gives the text at a share of an axis.
  using Ticks = std::function<std::string(double share)>;

  Plot(std::string description, double width, double height, double leftMargin = 56);

  void xAxis(const Ticks& ticks, std::string_view title = {});
  void yAxis(const Ticks& ticks);
  void rowLabel(double y, std::string_view text);
  /// Text that starts at a place.
  void label(double x, double y, std::string_view words);
  void box(double x, double y, double width, double height, std::string_view style,
           std::string_view tip);
  void dot(double x, double y, std::string_view style, std::string_view tip);

  Html finish() const;

 private:
  double across(double share) const { return left_ + share * width_; }
  double down(double share) const;
  void text(double x, double y, std::string_view anchor, std::string_view words);

  std::string description_;
  double left_, width_, height_;
  std::string shapes_;
};

/// The end of an axis that holds `most` and has round quarters.
double roundedUp(double most);

/// Each entry is a style and its meaning.
Html legend(const std::vector<std::pair<std::string, std::string>>& entries);

}  // namespace goodput::cli::html
