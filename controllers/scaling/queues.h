#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "api/queues/kueue.h"
#include "api/queues/provisioning.h"
#include "controllers/context.h"
#include "kube/informer.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::controllers {

/// Kueue's objects and the ProvisioningRequests. The cluster may lack either, or gain it at any
/// time. It is used from one thread.
class Queues {
 public:
  Queues(const Context& context, std::function<void()> onChange);

  /// Starts the watches that the cluster now calls for, and says whether all have synced.
  bool sync();
  void addTo(model::scaling::Snapshot& snapshot, model::Time now);

  /// These throw kube::ApiError.
  void carryOut(const model::scaling::LetThrough& action, model::Time now);
  void carryOut(const model::scaling::AnswerRequest& action, std::string_view why, model::Time now);

 private:
  using Workload = model::scaling::QueuedWorkload;

  struct Quotas {
    Quotas(kube::Client& client, const std::function<void()>& onChange);

    kube::Informer<model::scaling::QuotaHolder> clusterQueues, cohorts;
    kube::Informer<api::kueue::LocalQueue> localQueues;
    kube::Informer<api::kueue::Flavor> flavors;
  };

  void addQuotas(model::scaling::Queues& queues) const;
  void addWorkloads(model::scaling::Snapshot& snapshot);
  void addRequests(model::scaling::Snapshot& snapshot, model::Time now);
  void liftGate(const kube::Resource& resource, const model::Meta& object);
  void warn(const api::Kind& kind, const model::Meta& meta, std::string reason,
            std::string message);

  const Context& context_;
  std::function<void()> onChange_;
  kube::Informer<Workload> workloads_;
  /// From the first Workload at our gate on.
  std::optional<Quotas> quotas_;
  /// While there is an autoscaler, and from its first request on.
  std::optional<kube::Informer<api::provisioning::Request>> requests_;
  std::optional<kube::Informer<model::Pod>> templates_;
  /// The Events of this plan and the last, so that each is sent once.
  std::set<std::string> warned_, warnedBefore_;
};

}  // namespace goodput::controllers
