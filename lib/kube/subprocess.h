#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace goodput::kube {

struct Command {
  /// The program, which is looked up on PATH, and its arguments. No shell reads them.
  std::vector<std::string> words;
  /// On top of our own environment.
  std::vector<std::pair<std::string, std::string>> env;
  /// Whether it gets our standard input. It always gets our standard error.
  bool interactive = false;
  std::chrono::seconds timeout{60};
};

/// Runs a command and returns what it printed, up to 1 MiB. Throws std::system_error if it cannot
/// start, and std::runtime_error if it fails or has to be killed.
std::string outputOf(const Command& command, const std::stop_token& stop);

}  // namespace goodput::kube
