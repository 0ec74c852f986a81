#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <functional>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace goodput::bench {

inline double peakMebibytes(const test::Process& process) {
  const auto status = test::readFile(fmt::format("/proc/{}/status", process.pid()));
  return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

/// All that it has used so far.
inline double cpuMilliseconds(const test::Process& process) {
  clockid_t clock{};
  timespec time{};
  clock_getcpuclockid(process.pid(), &clock);
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

inline double cpuMilliseconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1e3 / CLOCKS_PER_SEC;
}

inline double wallSeconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// By nearest rank.
inline double percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  const auto rank = std::ceil(percent / 100 * static_cast<double>(values.size()));
  return values.at(static_cast<std::size_t>(rank) - 1);
}

/// Prints figures beside their targets, and remembers a miss.
class Targets {
 public:
  void atMost(std::string_view what, double value, double target, std::string_view unit) {
    print(what, value, fmt::format("at most {}", target), unit, value <= target);
  }

  void atLeast(std::string_view what, double value, double target, std::string_view unit) {
    print(what, value, fmt::format("at least {}", target), unit, value >= target);
  }

  int exitCode() const { return missed_ ? 1 : 0; }

 private:
  void print(std::string_view what, double value, std::string_view target, std::string_view unit,
             bool met) {
    fmt::print("{}: {:.2f}{} (target: {}{}){}\n", what, value, unit, target, unit,
               met ? "" : "  MISSED");
    std::fflush(stdout);
    missed_ |= !met;
  }

  bool missed_ = false;
};

/// Each benchmark defines this; main.cpp calls it.
void measure(Targets& targets);

}  // namespace goodput::bench
