#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace goodput::fuzz {

/// A parser, fed anything. It may refuse the input in the way that its header states, and returns
/// whether it took it. Any other exception is a fault.
struct Target {
  std::string name;
  std::function<bool(const std::string&)> parse;
  /// Good inputs, to mutate.
  std::vector<std::string> seeds;
};

std::vector<Target> targets();

/// Those that read strings, files, and objects of the API server.
std::vector<Target> textTargets();
std::vector<Target> fileTargets();
std::vector<Target> objectTargets();

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("broken property: ") + property);
}

template <typename Refusal>
bool unlessRefused(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace goodput::fuzz
