#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "api/conditions.h"
#include "api/kinds.h"
#include "controllers/strict_status.h"
#include "kube/client.h"

namespace goodput::controllers {

/// Writes the status of resources that users own, when it has changed. Safe from any thread, as
/// long as each object is written by one at a time.
class StatusWriter {
 public:
  /// A status in which only `totals` has moved is written at most every `totalsEvery`.
  StatusWriter(kube::Client& client, model::Duration totalsEvery);
  ~StatusWriter();

  /// Adds the conditions and `observedGeneration`. An object that has gone is no error.
  void write(const api::Kind& kind, const model::Meta& meta, Json status,
             const std::vector<api::Condition>& conditions);
  /// From now on, totals do not wait.
  void hurry() { totalsEvery_ = model::Duration::zero(); }

 private:
  struct Memory;

  kube::Client& client_;
  StrictStatus statuses_;
  std::atomic<model::Duration> totalsEvery_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace goodput::controllers
