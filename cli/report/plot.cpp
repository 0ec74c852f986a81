#include "cli/report/plot.h"

#include <fmt/core.h>

#include <cmath>

namespace goodput::cli::html {
namespace {

constexpr double topMargin = 10;
constexpr double rightMargin = 10;
constexpr double bottomMargin = 42;
constexpr auto quarters = {0.0, 0.25, 0.5, 0.75, 1.0};

}  // namespace

Plot::Plot(std::string description, double width, double height, double leftMargin)
    : description_(std::move(description)),
      left_(leftMargin),
      width_(width - leftMargin - rightMargin),
      height_(height) {}

double Plot::down(double share) const { return topMargin + (1 - share) * height_; }

void Plot::text(double x, double y, std::string_view anchor, std::string_view words) {
  shapes_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                         escaped(words));
}

void Plot::xAxis(const Ticks& ticks, std::string_view title) {
  for (const double share : quarters) {
    const char* anchor = share == 0 ? "start" : share == 1 ? "end" : "middle";
    text(across(share), down(0) + 18, anchor, ticks(share));
  }
  text(across(0.5), down(0) + 37, "middle", title);
}

void Plot::yAxis(const Ticks& ticks) {
  for (const double share : quarters) {
    shapes_ += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)", across(0), across(1),
                           down(share));
    rowLabel(share, ticks(share));
  }
}

void Plot::rowLabel(double y, std::string_view text) {
  this->text(left_ - 8, down(y) + 4, "end", text);
}

void Plot::label(double x, double y, std::string_view words) {
  text(across(x), down(y) + 4, "start", words);
}

void Plot::box(double x, double y, double width, double height, std::string_view style,
               std::string_view tip) {
  shapes_ += fmt::format(
      R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)"
      "\n",
      style, across(x), down(y + height), width * width_, height * height_, escaped(tip));
}

void Plot::dot(double x, double y, std::string_view style, std::string_view tip) {
  shapes_ +=
      fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="4"><title>{}</title></circle>)"
                  "\n",
                  style, across(x), down(y), escaped(tip));
}

Html Plot::finish() const {
  return {fmt::format(R"(<svg role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>)",
                      escaped(description_), across(1) + rightMargin, down(0) + bottomMargin,
                      shapes_)};
}

double roundedUp(double most) {
  if (most <= 0) return 1;
  const double unit = std::pow(10, std::floor(std::log10(most)));
  for (const double factor : {1.2, 2.0, 4.0, 6.0, 8.0}) {
    if (most <= factor * unit) return factor * unit;
  }
  return 10 * unit;
}

Html legend(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string markup;
  for (const auto& [style, meaning] : entries) {
    markup += fmt::format(R"(<span><i class="{}"></i>{}</span>)", style, escaped(meaning));
  }
  return {"<div class=\"legend\">" + markup + "</div>\n"};
}

}  // namespace goodput::cli::html
