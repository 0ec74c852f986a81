#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "api/kinds.h"
#include "kube/client.h"

namespace goodput::controllers {

/// The path for a write that fails on a field that the server does not know. By default the server
/// drops such a field and reports success.
inline std::string strictly(const std::string& path) { return path + "?fieldValidation=Strict"; }

/// Replaces statuses under strict field validation. Safe from any thread.
///
/// A CRD that is older than the operator refuses the newer fields. That is logged as an error, and
/// the status is stored without them: it holds totals and timers, which a restart would lose.
class StrictStatus {
 public:
  /// After a refusal, a kind's writes skip the strict attempt for this long, so that an old CRD
  /// doubles neither the requests nor the log.
  static constexpr model::Duration retryAfter = std::chrono::minutes(1);

  explicit StrictStatus(kube::Client& client) : client_(client) {}

  /// False if fields may have been dropped. With a UID in `meta`, a namesake is spared.
  bool replace(const api::Kind& kind, const model::Meta& meta, const Json& status, model::Time now);

 private:
  bool refusedLately(const api::Kind& kind, model::Time now);

  kube::Client& client_;
  std::mutex mutex_;
  /// By kind.
  model::ByName<model::Time> refusedAt_;
};

}  // namespace goodput::controllers
