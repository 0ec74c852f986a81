#pragma once

#include <string>

#include "controllers/context.h"
#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps the prefetch depth of pods that ask for it.
class PrefetchController {
 public:
  PrefetchController(const Context& context, const Latest<Assessment>& assessment);

 private:
  void reconcile(const std::string& key);

  const Context& context_;
  const Latest<Assessment>& assessment_;
  kube::WorkQueue queue_;
  Subscription subscription_;
};

}  // namespace goodput::controllers
