#pragma once

#include <set>
#include <string_view>

#include "controllers/context.h"
#include "controllers/scaling/datasets.h"
#include "controllers/scaling/node_groups.h"
#include "controllers/scaling/queues.h"
#include "controllers/scaling/tiers.h"
#include "controllers/status_writer.h"
#include "model/scaling/plan.h"

namespace goodput::controllers {

/// Carries scaling plans out. A write that fails is logged and holds up no other: the next plan
/// asks for it again.
class Actuator {
 public:
  Actuator(const Context& context, NodeGroups& groups, Tiers& tiers, Datasets& datasets,
           Queues& queues)
      : context_(context),
        groups_(groups),
        tiers_(tiers),
        datasets_(datasets),
        queues_(queues),
        statuses_(context.client, {}) {}

  /// Returns whether every write succeeded.
  bool carryOut(const model::scaling::FleetPlan& plan);

 private:
  void carryOut(const model::scaling::LiftGate& lift);
  void carryOut(const model::scaling::LetThrough& action);
  void carryOut(const model::scaling::AnswerRequest& action);
  void carryOut(const model::scaling::ResizePool& action);
  void carryOut(const model::scaling::ResizeTier& resize);
  void carryOut(const model::scaling::LoadData& load);
  void carryOut(const model::scaling::Evict& action);
  void carryOut(const model::scaling::SetRemovalTaint& action);
  void evict(const model::Pod& pod);

  template <typename Write>
  bool attempt(std::string_view what, const model::Meta& object, Write write);

  const Context& context_;
  NodeGroups& groups_;
  Tiers& tiers_;
  Datasets& datasets_;
  Queues& queues_;
  StatusWriter statuses_;
  /// The autoscalers whose status has been stored for this plan.
  model::ByName<model::Meta> stored_;
  std::set<const model::Tier*> storedTiers_;
  /// What this plan says of each ProvisioningRequest, by its UID.
  model::ByName<std::string> sentences_;
  bool failed_ = false;
  /// The server has stopped answering, so the other writes would only wait as long.
  bool unreachable_ = false;
};

}  // namespace goodput::controllers
