#include "agent/page.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>

namespace goodput::agent {
namespace {

std::size_t validUtf8Prefix(std::string_view text) {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  return utf8.length(state, bytes, bytes + text.size(), text.size());
}

/// A path may hold any bytes, and one that is not UTF-8 makes Prometheus refuse the whole page.
void appendLabelValue(std::string& out, std::string_view value) {
  while (true) {
    const auto valid = validUtf8Prefix(value);
    for (const char c : value.substr(0, valid)) {
      if (c == '\\' || c == '"' || c == '\n') out += '\\';
      out += c == '\n' ? 'n' : c;
    }
    if (valid == value.size()) return;
    out += "\uFFFD";
    value.remove_prefix(valid + 1);
  }
}

void appendNumber(std::string& out, double value) {
  std::array<char, 32> digits;
  const bool whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  const auto written = whole ? std::to_chars(digits.begin(), digits.end(), std::llround(value))
                             : std::to_chars(digits.begin(), digits.end(), value);
  out.append(digits.begin(), written.ptr);
}

}  // namespace

void Page::add(const Metric& metric, Labels labels, std::optional<double> value) {
  if (!value) return;
  auto& out = textOf(metric);
  const auto lineStart = out.size();
  out += metric.name;
  char separator = '{';
  for (const auto& label : labels) {
    out.append(1, separator).append(label.name).append("=\"");
    appendLabelValue(out, label.value);
    out += '"';
    separator = ',';
  }
  out += std::empty(labels) ? " " : "} ";
  appendNumber(out, *value);
  out += '\n';
  if (metric.kind == Kind::State) noteState(std::string_view(out).substr(lineStart));
}

std::string& Page::textOf(const Metric& metric) {
  const auto known = std::ranges::find(families_, metric.name, &Family::name);
  if (known != families_.end()) return known->text;
  auto& text = families_.emplace_back(Family{.name = std::string(metric.name)}).text;
  text.append("# HELP ").append(metric.name).append(" ").append(metric.help);
  text.append("\n# TYPE ").append(metric.name);
  return text.append(metric.kind == Kind::Counter ? " counter\n" : " gauge\n");
}

std::string Page::text() const {
  std::string text;
  for (const auto& family : families_) text += family.text;
  return text;
}

}  // namespace goodput::agent
