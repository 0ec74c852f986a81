#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "controllers/accounting/bill_keeper.h"
#include "controllers/context.h"
#include "controllers/results.h"
#include "controllers/telemetry/collector.h"
#include "kube/work_queue.h"
#include "model/economics/books.h"
#include "model/economics/power_levels.h"
#include "model/scaling/savings.h"
#include "model/throughput/read_rates.h"

namespace goodput::controllers {

/// Once an interval, measures who used which GPUs and enters it in the books.
class AccountingController {
 public:
  AccountingController(const Context& context, const Collector& collector, BillKeeper& bill,
                       Results& results);

  /// Nothing is entered once this has returned, so all totals end at the same time.
  void closeBooks();

 private:
  std::optional<model::Duration> reconcile();
  void restoreWorkloads();
  void restoreNewPools(const model::Fleet& fleet);
  void noteUnwatched(std::optional<model::Time> since);
  std::vector<model::EndedPod> podsEndedSince(model::Time since, const model::Fleet& fleet) const;
  model::Savings measureSavings(const Assessment& assessment, const Health& health);
  void learnReadRates(Assessment& assessment);
  void warnOfBadInput(const model::Fleet& fleet);

  const Context& context_;
  const Collector& collector_;
  BillKeeper& bill_;
  Results& results_;
  model::Books books_;
  model::PowerLevels powerLevels_;
  /// By tier.
  model::ByName<model::throughput::ReadRates> appetites_;
  model::scaling::SavingsMeter savings_;
  std::mutex entering_;
  bool closed_ = false;
  bool restored_ = false;
  /// Pods that ended since then may be unbilled. Absent once they have been looked for.
  std::optional<model::Time> unwatchedSince_;
  /// UIDs.
  std::set<std::string> knownPools_;
  /// A pod's UID, and what it was told.
  std::set<std::pair<std::string, std::string>> warnings_;
  kube::WorkQueue queue_;
};

}  // namespace goodput::controllers
