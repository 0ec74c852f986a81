#pragma once

#include <string>
#include <vector>

namespace goodput::docs {

/// An `sh` block of a Markdown page, and the `text` block that shows its output, if one follows.
struct Step {
  std::string commands;
  std::string output;
};

std::vector<Step> stepsOf(const std::string& page);

/// Whether a page's `shown` output is what was `printed`. It may leave words out with "...".
/// Spacing, times and durations may differ, and measured figures by 3%.
bool shows(const std::string& shown, const std::string& printed);

}  // namespace goodput::docs
