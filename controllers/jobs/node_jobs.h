#pragma once

#include <optional>
#include <string>

#include "controllers/context.h"
#include "model/jobs/node_job.h"

namespace goodput::controllers {

/// The Jobs that run on single nodes, all in one namespace.
class NodeJobs {
 public:
  explicit NodeJobs(const Context& context);

  model::List<model::NodeJob> list() const;
  /// Makes the Job unless it exists. Returns why it was refused, or nothing; throws if trying again
  /// may help.
  std::string start(const model::JobOrder& order);

  Notifier changed;

 private:
  const Context& context_;
  /// Absent where no namespace is set.
  std::optional<kube::Informer<model::NodeJob>> jobs_;
};

}  // namespace goodput::controllers
