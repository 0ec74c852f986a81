#include "controllers/scaling/actuator.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/node.h"
#include "api/scaling/gate.h"
#include "api/scaling/status.h"

namespace goodput::controllers {

using namespace model::scaling;

template <typename Write>
bool Actuator::attempt(std::string_view what, const model::Meta& object, Write write) {
  if (unreachable_) return false;
  try {
    write();
    return true;
  } catch (const kube::ApiError& error) {
    if (error.isNotFound()) return false;
    spdlog::log(error.isConflict() ? spdlog::level::debug : spdlog::level::warn,
                "cannot carry out a plan step={} object={} cause=\"{}\"", what, object.key(),
                error.what());
    failed_ = true;
    unreachable_ = error.code == 0;
    return false;
  }
}

bool Actuator::carryOut(const FleetPlan& plan, const std::vector<Move>& moves) {
  failed_ = unreachable_ = false;
  for (const Plan& each : plan.plans) storeThenAct(each);
  for (const auto& node : plan.reprieved) setRemovalTaint(*node, false);
  for (const auto& node : plan.retiring) setRemovalTaint(*node, true);
  for (const Plan& each : plan.plans) {
    for (const Admission& admission : each.admissions) lift(admission);
  }
  for (const auto& pod : plan.letThrough) lift({pod});
  for (const Move& move : moves) {
    if (move.verdict == Move::Verdict::Go) evictAllOrNone(move.pods);
  }
  return !failed_;
}

// A new leader finds every resize in the status, whether or not it was sent.
void Actuator::storeThenAct(const Plan& plan) {
  const model::Meta& autoscaler = plan.autoscaler->meta;
  if (!attempt("status", autoscaler, [&] {
        statuses_.write(api::autoscalers, autoscaler, api::encodeAutoscalerStatus(plan),
                        api::autoscalerConditions(plan));
      })) {
    return;
  }
  for (const Resize& resize : plan.resizes) {
    if (!groups_.resize(resize)) {
      failed_ = true;
      continue;
    }
    context_.events.record(
        {api::autoscalers.referTo(autoscaler), kube::EventType::Normal, "Resized",
         fmt::format("{} goes from {} to {} nodes.", resize.pool, resize.from, resize.to)});
  }
  model::ByName<model::List<model::Pod>> drains;
  for (const auto& pod : plan.evictions) drains[pod->node].push_back(pod);
  for (const auto& [node, pods] : drains) evictAllOrNone(pods);
}

void Actuator::lift(const Admission& admission) {
  const model::Meta& pod = admission.pod->meta;
  attempt("admit", pod, [&] {
    if (!context_.permissions.allow("patch", api::pods)) {
      context_.events.record({api::pods.referTo(pod), kube::EventType::Warning, "CannotAdmit",
                              "Goodput may not lift its gate: set permissions.scale=true."});
      failed_ = true;
      return;
    }
    context_.caches.pods.accept(
        context_.client
            .patch(api::pods.pathOf(pod), kube::PatchType::Strategic, api::liftGatePatch(admission))
            .root());
  });
}

void Actuator::setRemovalTaint(const model::Node& node, bool wanted) {
  const model::Taint ours{std::string(model::names::removalTaint)};
  std::vector<model::Taint> taints = node.taints;
  std::erase_if(taints, [&](const model::Taint& taint) { return taint.key == ours.key; });
  if (wanted) taints.push_back(ours);
  attempt("taint", node.meta, [&] {
    context_.caches.nodes.accept(context_.client
                                     .patch(api::nodes.pathOf(node.meta), kube::PatchType::Merge,
                                            api::taintsPatch(node, taints))
                                     .root());
  });
}

// A dry run shows what no model can, such as an admission webhook that guards one of the pods.
void Actuator::evictAllOrNone(const model::List<model::Pod>& pods) {
  const auto wouldGo = [&](const model::Shared<model::Pod>& pod) {
    return attempt("evict", pod->meta, [&] {
      context_.client.create(api::pods.pathOf(pod->meta, "eviction") + "?dryRun=All",
                             api::evictionOf(*pod));
    });
  };
  if (pods.size() > 1 && !std::ranges::all_of(pods, wouldGo)) return;
  for (const auto& pod : pods) evict(*pod);
}

void Actuator::evict(const model::Pod& pod) {
  attempt("evict", pod.meta, [&] {
    context_.client.create(api::pods.pathOf(pod.meta, "eviction"), api::evictionOf(pod));
    spdlog::info("evicted pod={} node={}", pod.meta.key(), pod.node);
    // The next plan must see it leaving, or it would give its new place to another pod.
    context_.caches.pods.accept(context_.client.get(api::pods.pathOf(pod.meta)).root());
  });
}

}  // namespace goodput::controllers
