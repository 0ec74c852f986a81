#include "terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

namespace goodput::docs {
namespace {

constexpr double kColumn = 7.8;
constexpr int kLine = 17;
constexpr int kMargin = 16;
constexpr int kTitleBar = 30;

// A class is named after its ANSI code. The window is dark on any page.
constexpr auto kWindow =
    R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{title}</title>
<style>
text {{ font: 13px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }}
.c0 {{ fill: #d5dae3; }} .c1 {{ fill: #fff; font-weight: bold; }} .c2 {{ fill: #9aa3b5; }}
.c31 {{ fill: #ff7a5c; }} .c32 {{ fill: #56c288; }} .c33 {{ fill: #e5b94f; }}
</style>
<rect x=".5" y=".5" width="{inner_width}" height="{inner_height}" rx="8" fill="#1a1f29" stroke="#3b4354"/>
<text class="c2" x="50%" y="20" text-anchor="middle">{title}</text>
<path d="M0 {bar}h{width}" stroke="#3b4354"/>
{shapes}</svg>
)";

std::string asXml(const std::string& text) {
  std::string safe;
  for (const char c : text)
    safe += c == '&' || c == '<' || c == '>' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return safe;
}

int columnsOf(const std::string& text) {
  return static_cast<int>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

/// Fonts differ in width and leave gaps between blocks, so text is stretched to its columns and a
/// bar is a rectangle.
std::string drawRun(const std::string& run, const std::string& code, int column, int baseline) {
  const double x = kMargin + column * kColumn;
  const double width = columnsOf(run) * kColumn;
  if (run.ends_with("▏")) {
    return fmt::format(R"(<rect class="c{}" x="{:.1f}" y="{}" width="{:.1f}" height="12"/>)", code,
                       x, baseline - 11, width - kColumn * 7 / 8);
  }
  return fmt::format(R"(<text class="c{}" x="{:.1f}" y="{}" textLength="{:.1f}">{}</text>)", code,
                     x, baseline, width, asXml(run));
}

}  // namespace

std::string drawTerminal(const std::string& title, const std::string& screen) {
  // An ANSI code, words with single spaces between them, or a space.
  const std::regex token("\x1b\\[(\\d+)m|([^\\s\x1b]+(?: [^\\s\x1b]+)*)| ");
  std::string shapes;
  std::string code = "0";
  int columns = columnsOf(title);
  int baseline = kTitleBar + 6;
  std::istringstream lines(screen);
  for (std::string line; std::getline(lines, line); shapes += '\n') {
    baseline += kLine;
    int column = 0;
    for (std::sregex_iterator each(line.begin(), line.end(), token), end; each != end; ++each) {
      if ((*each)[1].matched) {
        code = (*each)[1];
        continue;
      }
      if ((*each)[2].matched) shapes += drawRun(each->str(), code, column, baseline);
      column += columnsOf(each->str());
    }
    columns = std::max(columns, column);
  }
  const int width = 2 * kMargin + static_cast<int>(columns * kColumn);
  const int height = baseline + kMargin;
  return fmt::format(fmt::runtime(kWindow), fmt::arg("title", asXml(title)),
                     fmt::arg("width", width), fmt::arg("height", height),
                     fmt::arg("inner_width", width - 1), fmt::arg("inner_height", height - 1),
                     fmt::arg("bar", kTitleBar), fmt::arg("shapes", shapes));
}

}  // namespace goodput::docs
