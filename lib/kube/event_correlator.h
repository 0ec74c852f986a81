#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "kube/events.h"
#include "kube/pacing.h"
#include "kube/time.h"

namespace goodput::kube {

/// One Event object on the server, which stands for `count` occurrences.
struct EventSeries {
  std::string name;
  std::string message;
  int count = 0;
  Time first;
  Time last;
};

/// Folds repeats, merges floods and drops spam, by the rules that Kubernetes' own components use.
class EventCorrelator {
 public:
  /// The series to write for this occurrence; empty if it is spam, which is still counted.
  std::optional<EventSeries> observe(const Event& event, Clock::time_point now, Time timestamp);

 private:
  struct Reason {
    std::map<std::string, EventSeries> byMessage;
    EventSeries combined;
    Clock::time_point lastSeen;
  };

  /// An object, with one type of Event.
  struct Subject {
    std::string key;
    TokenBucket allowance;
    std::map<std::string, Reason> reasons;
  };

  Subject& subjectOf(const Event& event);
  static EventSeries& seriesOf(Reason& reason, const std::string& message, Clock::time_point now);

  /// The most recently used first.
  std::list<Subject> subjects_;
  std::unordered_map<std::string, std::list<Subject>::iterator> index_;
  std::int64_t lastSuffix_ = 0;
};

}  // namespace goodput::kube
