#pragma once

#include <string>

#include "controllers/caches.h"
#include "controllers/permissions.h"
#include "kube/client.h"
#include "kube/events.h"
#include "providers/provider.h"

namespace goodput::controllers {

/// The /metrics pages that prices may be imported from; empty for none.
struct PriceUrls {
  std::string openCost;
  std::string karpenter;
};

/// What the leader's controllers work with.
struct Context {
  kube::Client& client;
  kube::EventRecorder& events;
  Caches& caches;
  Permissions& permissions;
  /// The time between samples.
  model::Duration interval;
  std::string taintKey;
  providers::Settings providers;
  /// Where warm-ups and recovery tests run; empty for nowhere.
  std::string jobNamespace;
  PriceUrls priceUrls;
};

}  // namespace goodput::controllers
