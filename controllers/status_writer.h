#pragma once

#include <memory>
#include <vector>

#include "api/conditions.h"
#include "api/kinds.h"
#include "kube/client.h"

namespace goodput::controllers {

/// Replaces an object's whole status. With a UID in `meta`, a namesake is spared.
json::Document replaceStatus(kube::Client& client, const api::Kind& kind, const model::Meta& meta,
                             const Json& status);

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

 private:
  struct Memory;

  kube::Client& client_;
  model::Duration totalsEvery_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace goodput::controllers
