#include "controllers/jobs/job_controller.h"

#include <nlohmann/json.hpp>

#include "api/kinds.h"
#include "api/node.h"
#include "controllers/clock.h"
#include "controllers/once.h"
#include "controllers/sweep.h"

namespace goodput::controllers {

JobController::JobController(const Context& context, NodeJobs& jobs, const Latest<Health>& health)
    : context_(context),
      jobs_(jobs),
      health_(health),
      warmups_({.name = "warm-ups"}, once([this](const auto&) { warmUp(); })),
      tests_({.name = "recovery tests"}, once([this](const auto&) { startTests(); })) {
  // A health pass follows every change to a Node or a Job, and comes at least once an interval.
  subscriptions_ = {sweepAfter(health, warmups_),
                    health.subscribe([this] { tests_.addAfter("fleet", context_.interval); })};
}

void JobController::warmUp() {
  model::WarmupPlan plan = model::planWarmups(*context_.caches.fleet(), jobs_.list(), now());
  for (const model::JobOrder& order : plan.orders) {
    const std::string refusal = jobs_.start(order);
    if (refusal.empty()) continue;
    plan.ends.push_back({order.node, false, "The Job cannot be made: " + refusal});
  }
  for (const model::WarmupEnd& each : plan.ends) end(each);
}

void JobController::end(const model::WarmupEnd& warmup) {
  const model::Node& node = *warmup.node;
  const auto announce = [&](bool good, const char* reason, const std::string& message) {
    context_.events.record({api::nodes.referTo(node.meta),
                            good ? kube::EventType::Normal : kube::EventType::Warning, reason,
                            message});
  };
  if (!context_.permissions.allow("patch", api::nodes)) {
    return announce(false, "PermissionMissing",
                    "To lift the warm-up taint, set the chart's value jobs.namespace.");
  }
  std::vector<model::Taint> taints = node.taints;
  std::erase_if(taints, [](const auto& taint) { return taint.key == model::names::warmupTaint; });
  const auto written = context_.client.patch(api::nodes.pathOf(node.meta), kube::PatchType::Merge,
                                             api::taintsPatch(node, taints));
  context_.caches.nodes.accept(written.root());
  announce(warmup.asPlanned, warmup.asPlanned ? "WarmedUp" : "WarmupSkipped", warmup.message);
}

void JobController::startTests() {
  for (const auto health = health_.get(); const model::JobOrder& order : health->tests) {
    const std::string refusal = jobs_.start(order);
    if (refusal.empty()) continue;
    context_.events.record({api::nodes.referTo(order.node->meta), kube::EventType::Warning,
                            "RecoveryTestRefused",
                            "The taint stays, because the Job cannot be made: " + refusal});
  }
}

}  // namespace goodput::controllers
