#pragma once

#include <string>

#include "controllers/context.h"
#include "controllers/results.h"
#include "controllers/status_writer.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps the status of policies and pools. Each is a key of its own, so one that cannot be
/// written holds up no other.
class Statuses {
 public:
  Statuses(const Context& context, const Results& results);

  void saveNow();
  bool saved() const { return pools_.idle(); }

 private:
  void writePolicy(const std::string& name);
  void writePool(const std::string& name);

  const Results& results_;
  StatusWriter writer_;
  kube::WorkQueue policies_, pools_;
  Subscription health_, assessment_;
};

}  // namespace goodput::controllers
