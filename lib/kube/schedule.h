#pragma once

#include <list>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "kube/pacing.h"
#include "kube/work_queue.h"

namespace goodput::kube {

enum class Urgency { Ordinary, Urgent };

/// Decides which key of a WorkQueue runs when. It has no thread, lock or clock of its own.
class Schedule {
 public:
  explicit Schedule(const WorkQueueOptions& options);

  void add(const std::string& key, Urgency urgency = Urgency::Ordinary);
  void addAt(const std::string& key, Clock::time_point time, Urgency urgency = Urgency::Ordinary);

  /// The key to run now, if any. It is not given out again before it has succeeded or failed.
  std::optional<std::string> take(Clock::time_point now);
  void succeeded(const std::string& key);
  /// Plans a retry, as urgent as the run that failed.
  void failed(const std::string& key, Clock::time_point now);

  /// The earliest time at which take() may give a key.
  std::optional<Clock::time_point> nextDue() const;
  /// Whether no key is due, is running, or has failed only a few times in a row.
  bool idle() const;
  std::size_t depth() const { return ordinary_.size() + urgent_.size(); }

 private:
  using Line = std::list<std::string>;

  struct Entry {
    /// Set while the key is due. It then stands in that line at `place`, unless it is running.
    std::optional<Urgency> due;
    Line::iterator place;
    std::optional<Urgency> running;
    std::optional<Clock::time_point> timer;
    Urgency timerUrgency = Urgency::Ordinary;
    int failures = 0;
  };

  Line& line(Urgency urgency) { return urgency == Urgency::Urgent ? urgent_ : ordinary_; }
  void fireTimers(Clock::time_point now);
  void finish(const std::string& key);

  std::chrono::milliseconds maxBackoff_;
  TokenBucket starts_;
  TokenBucket quickRetries_;
  std::unordered_map<std::string, Entry> entries_;
  Line ordinary_;
  Line urgent_;
  std::set<std::pair<Clock::time_point, std::string>> timers_;
};

}  // namespace goodput::kube
