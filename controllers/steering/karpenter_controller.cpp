#include "controllers/steering/karpenter_controller.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <functional>
#include <stop_token>

#include "api/fields.h"
#include "controllers/clock.h"
#include "model/names.h"

namespace goodput::controllers {

using model::scaling::Steering;

namespace {

/// The lease is still held meanwhile, so this delays the hand-over.
constexpr model::Duration patienceAtStop = std::chrono::seconds(3);

bool isBorrowed(json::View nodePool) {
  return static_cast<bool>(nodePool["metadata"]["annotations"][model::names::borrowed]);
}

void giveBack(kube::Client& client, const std::string& name,
              const std::function<kube::CallOptions()>& inTime) {
  const std::string path = api::nodePools.path({}, name);
  while (true) {
    try {
      const Json patch = api::nodePoolPatch(client.get(path, inTime()).root(), {});
      if (patch.is_null()) return;
      client.patch(path, kube::PatchType::Merge, patch, inTime());
      return spdlog::info("restored nodePool={} values={}", name, patch["spec"].dump());
    } catch (const kube::ApiError& error) {
      // Karpenter writes a NodePool's status all the time.
      if (error.isConflict() && inTime().timeout > model::Duration(1)) continue;
      return spdlog::error("cannot restore nodePool={} cause=\"{}\"", name, error.what());
    }
  }
}

}  // namespace

void giveBackNodePools(kube::Client& client) {
  const std::stop_source outlivesAbort;
  const model::Time deadline = now() + patienceAtStop;
  const auto inTime = [&] {
    return kube::CallOptions{.timeout = std::max(deadline - now(), model::Duration(1)),
                             .stop = outlivesAbort.get_token()};
  };
  std::vector<std::string> borrowed;
  try {
    client.list(
        api::nodePools.path(),
        [&](json::View each) {
          if (isBorrowed(each)) borrowed.push_back(each["metadata"]["name"].string());
        },
        {}, inTime());
  } catch (const kube::ApiError& error) {
    if (error.isNotFound()) return;
    spdlog::warn("cannot look for borrowed NodePools cause=\"{}\"", error.what());
  }
  for (const std::string& name : borrowed) giveBack(client, name, inTime);
}

KarpenterController::KarpenterController(const Context& context)
    : context_(context),
      steerings_(context.client, [this] { changed_.notify(); }),
      queue_({.name = "karpenter"}, [this](const auto&) { return reconcile(); }) {
  const auto atOnce = [this] { queue_.add("all"); };
  subscriptions_ = {changed_.subscribe(atOnce), context.caches.specsChanged.subscribe(atOnce)};
  atOnce();
}

KarpenterController::NodePool KarpenterController::decode(json::View object) {
  const model::Meta meta = api::decodeMeta(object);
  return {meta.name, isBorrowed(object), meta.generation};
}

std::optional<model::Duration> KarpenterController::reconcile() {
  if (!steerings_.synced()) return std::nullopt;
  const auto steerings = steerings_.all();
  if (!nodePools_) {
    if (!context_.client.preferredVersion(api::nodePools.group)) {
      // Karpenter may be installed at any time.
      return steerings.empty() ? std::nullopt : std::optional(4 * context_.interval);
    }
    nodePools_.emplace(context_.client, api::nodePools, kube::InformerOptions{}, decode,
                       [this] { changed_.notify(); });
  }

  const auto pause = context_.caches.pause();
  std::exception_ptr failure;
  const auto nodePools = nodePools_->list();
  for (const auto& nodePool : *nodePools) {
    const auto wanted = std::ranges::find(steerings, nodePool->name, &Steering::nodePool);
    if (wanted == steerings.end() && !nodePool->borrowed) continue;
    try {
      follow(nodePool->name, wanted == steerings.end() ? Steering{} : *wanted, pause.has_value());
    } catch (const kube::ApiError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return pause && pause->until ? std::optional(*pause->until - now()) : std::nullopt;
}

void KarpenterController::follow(const std::string& name, const Steering& steering, bool paused) {
  const std::string path = api::nodePools.path({}, name);
  const auto stored = context_.client.get(path);
  const Json patch = api::nodePoolPatch(
      stored.root(), paused ? api::withinLoans(stored.root(), steering) : steering);
  if (patch.is_null()) return;
  nodePools_->accept(context_.client.patch(path, kube::PatchType::Merge, patch).root());

  const bool restored = patch["metadata"]["annotations"].front().is_null();
  const std::string values = patch["spec"].dump();
  spdlog::info("{} nodePool={} values={}", restored ? "restored" : "steered", name, values);
  context_.events.record({api::nodePools.referTo(api::decodeMeta(stored.root())),
                          kube::EventType::Normal, restored ? "Restored" : "Steered",
                          restored ? "Its limits and weight are its own again."
                                   : "For the GPUPool " + steering.pool + ": " + values});
}

}  // namespace goodput::controllers
