#include "cli/command.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

void expect(bool met, const std::string& text, std::string_view what) {
  if (!met) throw UsageError(fmt::format("\"{}\" is not {}", text, what));
}

}  // namespace

Take into(bool& target) {
  return [&target](const std::string&) { target = true; };
}

Take into(std::string& target) {
  return [&target](const std::string& text) { target = text; };
}

Take into(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

Take into(std::optional<model::Duration>& target) {
  return [&target](const std::string& text) {
    target = model::parseDuration(text);
    expect(target > model::Duration(0), text, "a duration such as 90s, 1h30m or 30d");
  };
}

Take into(std::optional<model::Time>& target) {
  return [&target](const std::string& text) {
    target = kube::parseTime(text);
    expect(target.has_value(), text, "a time such as 2026-01-02T15:04:05Z");
  };
}

Take into(std::optional<double>& target) {
  return [&target](const std::string& text) {
    target = base::parseNumber(text);
    expect(target >= 0 && target <= 1e9, text, "a plain number from 0 to 1e9, such as 32.50");
  };
}

Take into(int& target, int least, int most) {
  return [&target, least, most](const std::string& text) {
    const auto number = base::parseNumber(text);
    expect(number >= least && number <= most && *number == static_cast<int>(*number), text,
           fmt::format("a whole number from {} to {}", least, most));
    target = static_cast<int>(*number);
  };
}

Take intoOneOf(std::string& target, std::vector<std::string> choices) {
  return [&target, choices = std::move(choices)](const std::string& text) {
    expect(std::ranges::count(choices, text) > 0, text,
           fmt::format("one of {}", fmt::join(choices, ", ")));
    target = text;
  };
}

}  // namespace goodput::cli
