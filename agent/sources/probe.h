#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <system_error>

#include "agent/page.h"
#include "agent/stopwatch.h"

namespace goodput::agent {

struct ProbeTiming {
  double intervalSeconds = 0.25;
  double timeoutSeconds = 5;
};

/// The nearest-rank quantile of values in ascending order, of which there is at least one.
double quantile(const std::vector<double>& sorted, double share);

/// Times small direct reads of a file, a block device or the files in a folder, and never writes.
/// It has one thread and one request in flight, so a hung mount costs that thread and no more.
/// The time for which that thread waits for a CPU is neither latency nor a stall.
class Probe {
 public:
  /// Probes `root + path` for as long as the process lives.
  static std::shared_ptr<const Probe> start(const std::string& root, const std::string& path,
                                            ProbeTiming timing);

  Probe(const std::string& root, const std::string& path, ProbeTiming timing);

  /// Never touches the path.
  void report(Page& page) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Target {
    std::string path;
    std::uint64_t blocks = 0;
  };

  void probeOnce();
  void findTargets();
  void addTarget(const std::string& path);
  struct Read {
    std::optional<double> seconds;
    int error = 0;
  };
  Read timeRead();
  void awaitAnswer();
  void noteAnswer();

  const std::string path_;
  const std::string localPath_;
  const ProbeTiming timing_;

  // The probing thread's own.
  std::vector<Target> targets_;
  Clock::time_point searched_;
  std::minstd_rand random_{std::random_device()()};

  mutable std::mutex mutex_;
  std::condition_variable answered_;
  bool hasAnswered_ = false;
  std::optional<Stopwatch> unanswered_;
  /// Set by a report, and cleared by the next answer.
  mutable bool stalled_ = false;
  /// Why the path cannot be probed at all, which says nothing of its mount.
  std::error_code refusal_;
  std::deque<double> latencies_;
};

}  // namespace goodput::agent
