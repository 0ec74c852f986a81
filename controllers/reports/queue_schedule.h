#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "api/scaling/queue_report.h"

namespace goodput::controllers {

/// A namespace's QueueReports, in enough detail to tell whether they are out of date.
struct QueueDigest {
  /// A hash of who waits and why, and one of their places.
  std::size_t reasons = 0;
  std::size_t details = 0;
  int pages = 0;
  /// Whether the reports that exist are as many as `pages`.
  bool complete = true;
};

QueueDigest digestOf(const std::vector<api::QueuePage>& pages, bool paused);

/// Decides which namespaces' QueueReports are worth a write. One workload that starts moves the
/// place of all behind it, so details are brought up to date only a few pages at a time.
class QueueSchedule {
 public:
  /// The time between two calls of take(), and the pages that each call spends on either change.
  static constexpr model::Duration tick = std::chrono::seconds(1);
  static constexpr int pagesForReasons = 20;
  static constexpr int pagesForDetails = 5;

  /// A namespace's details are written at most once an `interval`.
  explicit QueueSchedule(model::Duration interval) : interval_(interval) {}

  /// The namespaces to write now, longest unwritten first. It takes those writes as done.
  std::vector<std::string> take(const model::ByName<QueueDigest>& digests, model::Time now);
  /// The namespace is tried again with the details, so that it cannot crowd out the others.
  void noteFailure(const std::string& ns) { written_.at(ns).failed = true; }

 private:
  struct Written {
    QueueDigest digest;
    model::Time at;
    bool failed = false;
  };

  model::Duration interval_;
  model::ByName<Written> written_;
};

}  // namespace goodput::controllers
