#pragma once

#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "support/process.h"

namespace goodput::test {

/// Each series of a /metrics page that starts with `prefix`, by the text before its value.
inline std::multimap<std::string, double> seriesOf(const std::string& page,
                                                   std::string_view prefix = "goodput_") {
  std::multimap<std::string, double> series;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(prefix)) continue;
    const auto space = line.rfind(' ');
    series.emplace(line.substr(0, space), std::stod(line.substr(space)));
  }
  return series;
}

/// What promtool finds wrong with a page.
inline std::string complaintsAbout(const std::string& page) {
  const Result verdict = run({"promtool", "check", "metrics"}, page);
  return verdict.ok() ? "" : "refused: " + verdict.out + verdict.err;
}

}  // namespace goodput::test
