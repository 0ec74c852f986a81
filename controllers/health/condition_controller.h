#pragma once

#include <string>

#include "controllers/context.h"
#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps Nodes' `Goodput*` conditions. It has a queue of its own, so that thousands of them, as
/// when a policy is first enforced, hold up no taint.
class ConditionController {
 public:
  ConditionController(const Context& context, const Latest<Health>& health);

 private:
  void sweep();
  void reconcile(const std::string& node);

  const Context& context_;
  const Latest<Health>& health_;
  kube::WorkQueue writes_;
  kube::WorkQueue sweeps_;
  Subscription subscription_;
};

}  // namespace goodput::controllers
