#pragma once

#include <optional>
#include <set>
#include <string>

#include "controllers/context.h"
#include "controllers/results.h"
#include "controllers/telemetry/collector.h"
#include "kube/work_queue.h"
#include "model/economics/books.h"
#include "model/economics/power_levels.h"
#include "model/throughput/read_rates.h"

namespace goodput::controllers {

/// Once an interval, measures who used which GPUs and enters it in the books.
class AccountingController {
 public:
  AccountingController(const Context& context, const Collector& collector, Results& results);

 private:
  std::optional<model::Duration> reconcile();
  void restoreWorkloads();
  void restoreNewPools(const model::Fleet& fleet);
  void learnReadRates(Assessment& assessment);
  void warnOfBadInput(const model::Fleet& fleet);

  const Context& context_;
  const Collector& collector_;
  Results& results_;
  model::Books books_;
  model::PowerLevels powerLevels_;
  /// By tier.
  model::ByName<model::throughput::ReadRates> appetites_;
  bool restored_ = false;
  /// UIDs.
  std::set<std::string> knownPools_;
  /// A pod's UID, and what it was told.
  std::set<std::pair<std::string, std::string>> warnings_;
  kube::WorkQueue queue_;
};

}  // namespace goodput::controllers
