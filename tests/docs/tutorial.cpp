#include "tutorial.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <regex>
#include <sstream>

namespace goodput::docs {
namespace {

std::vector<std::string> wordsOf(const std::string& text) {
  static const std::regex time(R"([\d-]{10}T[\d:]{8}Z|\b\d\d:\d\d(:\d\d)?\b|\b(\d+[dhms])+\b)");
  std::istringstream words(std::regex_replace(text, time, "TIME"));
  return {std::istream_iterator<std::string>(words), {}};
}

bool alike(std::string shown, std::string printed) {
  static const std::regex figure(R"((\(?)(\d+(?:\.\d+)?)(\D*))");
  if (shown == printed) return true;
  std::erase(shown, ',');
  std::erase(printed, ',');
  std::smatch ours, theirs;
  return std::regex_match(shown, ours, figure) && std::regex_match(printed, theirs, figure) &&
         ours[1] == theirs[1] && ours[3] == theirs[3] &&
         std::abs(std::stod(ours[2]) - std::stod(theirs[2])) <= 0.03 * std::stod(ours[2]);
}

}  // namespace

std::vector<Step> stepsOf(const std::string& page) {
  std::vector<Step> steps;
  std::string* block = nullptr;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line == "```sh") {
      block = &steps.emplace_back().commands;
    } else if (line == "```text") {
      block = &steps.at(steps.size() - 1).output;
    } else if (line == "```") {
      block = nullptr;
    } else if (block) {
      *block += line + '\n';
    }
  }
  return steps;
}

bool shows(const std::string& shown, const std::string& printed) {
  const auto ours = wordsOf(shown);
  const auto theirs = wordsOf(printed);
  auto rest = theirs.begin();
  for (auto first = ours.begin(); first != ours.end();) {
    const auto last = std::find(first, ours.end(), "...");
    rest = std::search(rest, theirs.end(), first, last, alike);
    if (theirs.end() - rest < last - first) return false;
    rest += last - first;
    first = last == ours.end() ? last : last + 1;
  }
  return true;
}

}  // namespace goodput::docs
