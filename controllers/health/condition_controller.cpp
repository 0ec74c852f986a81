#include "controllers/health/condition_controller.h"

#include <nlohmann/json.hpp>

#include "api/kinds.h"
#include "api/node.h"
#include "controllers/clock.h"
#include "controllers/once.h"
#include "controllers/strict_status.h"
#include "controllers/sweep.h"

namespace goodput::controllers {

ConditionController::ConditionController(const Context& context, const Latest<Health>& health)
    : context_(context),
      health_(health),
      writes_({.name = "conditions", .keysPerSecond = 25, .burst = 100},
              once([this](const auto& node) { reconcile(node); })),
      sweeps_({.name = "condition sweep"}, once([this](const auto&) { sweep(); })),
      subscription_(sweepAfter(health, sweeps_)) {}

void ConditionController::sweep() {
  const auto health = health_.get();
  if (!health->mayTaint) return;
  for (const model::FleetNode& member : health->fleet->members) {
    if (model::conditionChanges(member, health->diagnosis->of(member)).empty()) continue;
    // A tainted node's condition says why, and there are few of them.
    member.node->ownTaint() ? writes_.addUrgent(member.name()) : writes_.add(member.name());
  }
}

void ConditionController::reconcile(const std::string& node) {
  const auto health = health_.get();
  const model::FleetNode* diagnosed = health->fleet->member(node);
  if (!diagnosed) return;
  // The cache has our last write, which the health pass may not have seen.
  model::FleetNode member = *diagnosed;
  member.node = context_.caches.nodes.find("", node);
  if (!member.node || member.node->meta.uid != diagnosed->node->meta.uid) return;

  const auto changes = model::conditionChanges(member, health->diagnosis->of(node));
  if (changes.empty()) return;
  const auto written =
      context_.client.patch(strictly(api::nodes.path("", node, "status")),
                            kube::PatchType::Strategic, api::conditionsPatch(changes, now()));
  context_.caches.nodes.accept(written.root());
}

}  // namespace goodput::controllers
