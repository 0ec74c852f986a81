#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controllers/context.h"
#include "controllers/steering/steerings.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Borrows the limits and weight of each NodePool that is steered, and gives back those of every
/// other, whatever became of its GPUPool or its PoolAutoscaler. During a pause it only gives back.
class KarpenterController {
 public:
  explicit KarpenterController(const Context& context);

 private:
  struct NodePool {
    std::string name;
    bool borrowed = false;
    /// Moves when its spec is edited.
    std::int64_t generation = 0;

    bool operator==(const NodePool&) const = default;
  };

  static NodePool decode(json::View object);
  std::optional<model::Duration> reconcile();
  void follow(const std::string& name, const model::scaling::Steering& steering, bool paused);

  const Context& context_;
  Notifier changed_;
  Steerings steerings_;
  /// Absent on a cluster without Karpenter.
  std::optional<kube::Informer<NodePool>> nodePools_;
  kube::WorkQueue queue_;
  std::vector<Subscription> subscriptions_;
};

/// For a clean stop, once the controller has gone: with no operator, nothing would ever lift a
/// borrowed limit. It works after Client::abort(), gives up after a few seconds, and only logs a
/// failure. The next leader borrows again.
void giveBackNodePools(kube::Client& client);

}  // namespace goodput::controllers
