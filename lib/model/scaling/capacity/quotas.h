#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "model/scaling/types/queues.h"

namespace goodput::model::scaling {

/// Kueue's quotas of GPUs, to tell whether it would admit a Workload now. Where it cannot tell, as
/// with other resources or topology, it says yes, so that it never holds what Kueue would run.
class Quotas {
 public:
  /// `ByPreempting` is also the fit of a Workload that must join Kueue's own queue to get a turn.
  enum class Fit { No, ByPreempting, Yes };

  /// It must not outlive the queues.
  Quotas(const Queues& queues, Time now);

  Fit fitOf(const QueuedWorkload& workload) const;
  /// The node labels that Kueue would give its pods. Null for none, and for several flavors.
  const Labels* flavorOf(const QueuedWorkload& workload) const;
  /// Returns whether it fits.
  bool take(const QueuedWorkload& workload);
  /// Whether it has been let through, and has no quota yet although it fits.
  bool isAboutToAdmit(const QueuedWorkload& workload) const { return due_.contains(&workload); }
  /// Notes that the Workload waits at our gate for quota. Later ones of its queue must then wait
  /// there too, or Kueue would give them each bit of quota that comes free.
  void keepPlaceOf(const QueuedWorkload& workload);
  bool keepsPlaceAheadOf(const QueuedWorkload& workload) const;
  /// Of its ClusterQueue; empty where that is not known.
  std::string_view queueOf(const QueuedWorkload& workload) const;

 private:
  struct Account {
    const QuotaHolder* queue = nullptr;
    /// Of its tree of cohorts; empty for none.
    std::string_view root;
    /// By flavor, and then by priority.
    std::map<std::string_view, std::map<int, double>> used;
    bool keepsPlace = false;
    /// A Workload that we let through is waiting in Kueue.
    bool hasWaiter = false;
    /// Those that have quota without having passed our gate.
    std::vector<const QueuedWorkload*> foreign;

    double usedOf(std::string_view flavor, std::optional<int> below = {}) const;
  };
  struct Assignment {
    Fit fit = Fit::Yes;
    std::vector<std::pair<std::string_view, double>> gpus;
  };

  std::string_view rootOf(const QuotaHolder& holder) const;
  const Account* accountOf(const QueuedWorkload& workload) const;
  Assignment assign(const Account& account, const QueuedWorkload& workload) const;
  Fit fitOf(const Account& account, const QuotaHolder::Quota& quota, double gpus,
            int priority) const;
  static bool isOvertaken(const Account& account, const QueuedWorkload& workload);
  bool suits(std::string_view flavor, const Pod& pod) const;

  const Queues& queues_;
  std::map<std::string_view, Account> accounts_;
  std::set<const QueuedWorkload*> due_;
};

}  // namespace goodput::model::scaling
