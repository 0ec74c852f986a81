#pragma once

#include <optional>
#include <string>

#include "controllers/context.h"
#include "controllers/steering/steerings.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Borrows the limits and weight of each NodePool that is steered, and gives back those of every
/// other, whatever became of its GPUPool or its PoolAutoscaler.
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
  void follow(const std::string& name, const model::scaling::Steering& steering);

  const Context& context_;
  Notifier changed_;
  Steerings steerings_;
  /// Absent on a cluster without Karpenter.
  std::optional<kube::Informer<NodePool>> nodePools_;
  kube::WorkQueue queue_;
  Subscription subscription_;
};

}  // namespace goodput::controllers
