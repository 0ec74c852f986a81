#include "controllers/scaling/actuator.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/node.h"
#include "api/scaling/gate.h"
#include "api/scaling/status.h"
#include "controllers/clock.h"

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

// A pause may begin while a plan is carried out, so each action that it forbids looks again.
bool Actuator::carryOut(const FleetPlan& plan) {
  failed_ = unreachable_ = false;
  stored_.clear();
  storedTiers_.clear();
  sentences_.clear();
  for (const Plan& each : plan.plans) {
    for (const Decision& decision : each.decisions) {
      const auto& workload = decision.workload;
      if (workload && workload->kind == api::provisioning::requests.name)
        sentences_[workload->uid] = decision.message;
    }
    const model::Meta& autoscaler = each.autoscaler->meta;
    attempt("status", autoscaler, [&] {
      statuses_.write(api::autoscalers, autoscaler, api::encodeAutoscalerStatus(each),
                      api::autoscalerConditions(each));
      stored_[autoscaler.name] = autoscaler;
    });
  }
  for (const TierPlan& each : plan.tiers) {
    attempt("status", each.tier->meta, [&] {
      if (tiers_.store(each)) storedTiers_.insert(each.tier.get());
    });
  }
  for (const Action& action : plan.actions) {
    std::visit([this](const auto& each) { carryOut(each); }, action);
  }
  return !failed_;
}

void Actuator::carryOut(const ResizePool& action) {
  const model::Meta* autoscaler = model::lookUp(stored_, action.autoscaler);
  if (!autoscaler || context_.caches.pause()) return;
  const Resize& resize = action.resize;
  if (!groups_.resize(resize)) {
    failed_ = true;
    return;
  }
  context_.events.record(
      {api::autoscalers.referTo(*autoscaler), kube::EventType::Normal, "Resized",
       fmt::format("{} goes from {} to {} nodes.", resize.pool, resize.from, resize.to)});
}

void Actuator::carryOut(const ResizeTier& resize) {
  if (storedTiers_.contains(resize.tier.get()) && !context_.caches.pause()) tiers_.resize(resize);
}

void Actuator::carryOut(const LoadData& load) {
  if (!context_.caches.pause()) datasets_.load(load);
}

void Actuator::carryOut(const LiftGate& lift) {
  const model::Meta& pod = lift.pod->meta;
  attempt("admit", pod, [&] {
    if (!context_.permissions.allow("patch", api::pods)) {
      context_.events.record({api::pods.referTo(pod), kube::EventType::Warning, "CannotAdmit",
                              "Goodput may not lift its gate: set permissions.scale=true."});
      failed_ = true;
      return;
    }
    const std::string path = api::pods.pathOf(pod);
    Json patch = api::liftGatePatch(lift);
    if (!lift.avoids.empty() || !lift.prefers.empty()) {
      const json::Document stored = context_.client.get(path);
      if (!lift.avoids.empty()) patch.merge_patch(api::avoidNodesPatch(stored.root(), lift.avoids));
      if (!lift.prefers.empty())
        patch.merge_patch(api::preferNodesPatch(stored.root(), lift.prefers));
    }
    context_.caches.pods.accept(
        context_.client.patch(path, kube::PatchType::Strategic, patch).root());
  });
}

void Actuator::carryOut(const LetThrough& action) {
  attempt("admit", action.workload, [&] { queues_.carryOut(action, now()); });
}

void Actuator::carryOut(const AnswerRequest& action) {
  attempt("answer", action.request,
          [&] { queues_.carryOut(action, sentences_[action.request.uid], now()); });
}

void Actuator::carryOut(const SetRemovalTaint& action) {
  if (action.wanted && context_.caches.pause()) return;
  const model::Node& node = *action.node;
  const model::Taint ours{std::string(model::names::removalTaint)};
  std::vector<model::Taint> taints = node.taints;
  std::erase_if(taints, [&](const model::Taint& taint) { return taint.key == ours.key; });
  if (action.wanted) taints.push_back(ours);
  attempt("taint", node.meta, [&] {
    context_.caches.nodes.accept(context_.client
                                     .patch(api::nodes.pathOf(node.meta), kube::PatchType::Merge,
                                            api::taintsPatch(node, taints))
                                     .root());
  });
}

// A dry run shows what no model can, such as an admission webhook that guards one of the pods.
void Actuator::carryOut(const Evict& action) {
  const auto& [autoscaler, pods] = action;
  if (context_.caches.pause() || (!autoscaler.empty() && !stored_.contains(autoscaler))) return;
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
