#include "controllers/replicas/replica_controller.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/workload_autoscaler.h"
#include "controllers/once.h"

namespace goodput::controllers {
namespace {

namespace replicas = model::replicas;

api::Condition conflictWith(const std::string& rival) {
  if (rival.empty()) return {"Conflict", false, "NoOverlap"};
  return {"Conflict", true, "TargetTaken",
          fmt::format("The target belongs to {}, and is left alone.", rival)};
}

}  // namespace

ReplicaController::ReplicaController(const Context& context, const Collector& collector,
                                     Results& results)
    : context_(context),
      collector_(collector),
      results_(results),
      scales_(context.client),
      writer_(context.client, {}),
      autoscalers_(context.client, api::workloadAutoscalers, {}, api::decodeWorkloadAutoscaler),
      queue_({.name = "replicas"}, once([this](const auto&) { reconcile(); })),
      assessment_(results.assessment.subscribe([this] { queue_.add("all"); })) {}

void ReplicaController::reconcile() {
  const auto autoscalers = autoscalers_.list();
  if (autoscalers->empty() && !hpas_) return;
  if (!hpas_) hpas_.emplace(context_.client, api::hpas, kube::InformerOptions{}, api::decodeHpa);
  if (!hpas_->synced() && hpas_->problem().empty()) return;

  const auto assessment = results_.assessment.get();
  Round round{*assessment, *autoscalers, collector_.podSamples()};
  for (const auto& autoscaler : *autoscalers) {
    try {
      size(*autoscaler, round);
    } catch (const std::exception& error) {
      // The next interval tries again; a retry now would count this one's samples twice.
      spdlog::warn("cannot size autoscaler={} cause=\"{}\"", autoscaler->meta.key(), error.what());
      context_.events.record({api::workloadAutoscalers.referTo(autoscaler->meta),
                              kube::EventType::Warning, "FailedToScale", error.what()});
    }
  }
  std::erase_if(memories_, [&](const auto& memory) {
    return std::ranges::none_of(*autoscalers,
                                [&](const auto& each) { return each->meta.uid == memory.first; });
  });
  if (loads_) loads_->follow(round.gauges);
  results_.replicas.publish(std::move(round.counts));
}

void ReplicaController::size(const Autoscaler& autoscaler, Round& round) {
  replicas::Memory& memory = memoryOf(autoscaler);
  const std::string rival = replicas::rivalOf(autoscaler, round.autoscalers, *hpas_->list());
  const auto report = [&](const std::optional<Plan>& plan, const api::Condition& ready) {
    writer_.write(api::workloadAutoscalers, autoscaler.meta,
                  api::encodeWorkloadAutoscalerStatus(plan, memory.trial),
                  {ready, conflictWith(rival)});
  };
  if (!autoscaler.problem.empty())
    return report({}, {"Ready", false, "Invalid", autoscaler.problem});

  Scale scale;
  try {
    scale = scales_.read(autoscaler.target);
  } catch (const BadTarget& bad) {
    return report({}, {"Ready", false, bad.reason, bad.what()});
  }
  const Plan plan = replicas::plan(autoscaler, observe(autoscaler, scale, round), memory,
                                   context_.caches.pause());
  round.counts.push_back({autoscaler.meta, plan.desired});
  const api::Condition ready = rival.empty()
                                   ? readiness(autoscaler, scale)
                                   : api::Condition{"Ready", false, "Conflict", "See Conflict."};
  // A replica's trial is stored before it begins.
  report(plan, ready);
  if (autoscaler.mode == model::Mode::Enforce && *ready.status) carryOut(autoscaler, scale, plan);
}

replicas::Memory& ReplicaController::memoryOf(const Autoscaler& autoscaler) {
  const model::Meta& meta = autoscaler.meta;
  if (!memories_.contains(meta.uid)) {
    const auto stored = context_.client.get(api::workloadAutoscalers.pathOf(meta));
    memories_[meta.uid] = api::decodeReplicaMemory(stored["status"]);
  }
  return memories_.at(meta.uid);
}

replicas::Situation ReplicaController::observe(const Autoscaler& autoscaler, const Scale& scale,
                                               Round& round) {
  const auto& [at, fleet, diagnosis, usage, accounts, appetites, savings] = round.assessment;
  replicas::Situation situation{scale.replicas, {}, at, context_.interval};
  for (const auto& pod : replicas::podsOf(autoscaler.target, scale.selector, *fleet)) {
    const auto* sample = model::lookUp(round.podSamples, pod->meta.key());
    auto& replica = situation.replicas.emplace_back(replicas::examine(
        pod, *fleet, *diagnosis, usage, sample ? sample->progressPerSecond : std::nullopt));
    if (!autoscaler.load) continue;
    if (!loads_) loads_.emplace(context_.interval);
    replica.load = loads_->read(round.gauges.emplace_back(pod, *autoscaler.load));
  }
  return situation;
}

api::Condition ReplicaController::readiness(const Autoscaler& autoscaler, const Scale& scale) {
  if (autoscaler.mode == model::Mode::Observe) return {"Ready", true, "Reconciled"};
  if (!hpas_->synced()) return {"Ready", false, "HPAsUnreadable", hpas_->problem()};
  if (!context_.permissions.allow("patch", scale.resource, "scale", autoscaler.meta.ns)) {
    return {"Ready", false, "PermissionMissing",
            "The operator may not scale the target, so this autoscaler only observes. Set the "
            "chart's value permissions.scale to true."};
  }
  return {"Ready", true, "Reconciled"};
}

void ReplicaController::carryOut(const Autoscaler& autoscaler, const Scale& scale,
                                 const Plan& plan) {
  if (plan.desired == plan.current) return;
  scales_.write(scale, plan.desired);
  spdlog::info("scaled autoscaler={} from={} to={} reason={}", autoscaler.meta.key(), plan.current,
               plan.desired, plan.reason);
  context_.events.record(
      {api::workloadAutoscalers.referTo(autoscaler.meta), kube::EventType::Normal,
       plan.desired > plan.current ? "ScaledUp" : "ScaledDown",
       fmt::format("From {} to {} replicas. {}", plan.current, plan.desired, plan.message)});
}

}  // namespace goodput::controllers
