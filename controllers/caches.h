#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "controllers/claims.h"
#include "controllers/devices.h"
#include "controllers/notifier.h"
#include "controllers/pod_groups.h"
#include "kube/informer.h"
#include "model/fleet.h"
#include "model/gpus/recount.h"
#include "model/scaling/types/autoscaler.h"

namespace goodput::controllers {

/// What every replica watches.
class Caches {
 public:
  Caches(kube::Client& client, const std::string& ownScheduler);

  /// What keeps them from being complete; empty once they are.
  std::string waitingFor() const;
  /// The same pointer comes back until something changes.
  model::Shared<model::Fleet> fleet() const;
  /// Without its CRD there can be no Pause. One that cannot be read may well exist.
  bool knowsOfPauses() const { return pauses.synced() || pauses.missing(); }
  /// The pauses that are in force now, as one. Nobody is told when one runs out, so a controller
  /// wakes itself at `until`.
  std::optional<model::Pause> pause() const;

  Notifier nodesChanged;
  /// A pod, or what stands behind a claim of either kind.
  Notifier podsChanged;
  /// A policy's, pool's, tier's, autoscaler's or pause's spec.
  Notifier specsChanged;
  Notifier podGroupsChanged;

  PodGroups podGroups;
  Claims claims;
  DeviceCaches devices;
  kube::Informer<model::Node> nodes;
  /// A pod here takes any PodGroup for a gang, and shows only the GPUs of a device plugin. The
  /// fleet's pods and nodes are whole.
  kube::Informer<model::Pod> pods;
  kube::Informer<model::Policy> policies;
  kube::Informer<model::Pool> pools;
  kube::Informer<model::Tier> tiers;
  kube::Informer<model::scaling::Autoscaler> autoscalers;
  kube::Informer<model::Pause> pauses;

 private:
  mutable std::mutex mutex_;
  mutable std::array<std::shared_ptr<const void>, 7> resolvedFrom_;
  mutable model::Recount recount_;
  mutable model::Shared<model::Fleet> fleet_;
};

}  // namespace goodput::controllers
