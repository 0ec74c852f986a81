#include "controllers/jobs/node_jobs.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/kinds.h"
#include "api/node_job.h"

namespace goodput::controllers {

NodeJobs::NodeJobs(const Context& context) : context_(context) {
  if (context.jobNamespace.empty()) return;
  jobs_.emplace(context.client, api::jobs,
                kube::InformerOptions{context.jobNamespace, api::nodeJobLabel}, api::decodeJob,
                [this] { changed.notify(); });
}

model::List<model::NodeJob> NodeJobs::list() const {
  return jobs_ ? *jobs_->list() : model::List<model::NodeJob>{};
}

std::string NodeJobs::start(const model::JobOrder& order) {
  if (!jobs_) return "the chart's value jobs.namespace is not set";
  try {
    jobs_->accept(
        context_.client.create(api::jobs.path(context_.jobNamespace), api::encodeJob(order))
            .root());
    spdlog::info("started a job name={} node={}", order.name, order.node->meta.name);
  } catch (const kube::ApiError& error) {
    if (error.isConflict()) return {};
    // A 500 is a refusal too, as from a webhook that is down.
    if (error.code < 400) throw;
    return error.message;
  }
  return {};
}

}  // namespace goodput::controllers
