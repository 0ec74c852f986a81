#include "controllers/steering/karpenter_controller.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/fields.h"
#include "model/names.h"

namespace goodput::controllers {

using model::scaling::Steering;

KarpenterController::KarpenterController(const Context& context)
    : context_(context),
      steerings_(context.client, [this] { changed_.notify(); }),
      queue_({.name = "karpenter"}, [this](const auto&) { return reconcile(); }),
      subscription_(changed_.subscribe([this] { queue_.add("all"); })) {
  queue_.add("all");
}

KarpenterController::NodePool KarpenterController::decode(json::View object) {
  const model::Meta meta = api::decodeMeta(object);
  return {meta.name, static_cast<bool>(object["metadata"]["annotations"][model::names::borrowed]),
          meta.generation};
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

  std::exception_ptr failure;
  const auto nodePools = nodePools_->list();
  for (const auto& nodePool : *nodePools) {
    const auto wanted = std::ranges::find(steerings, nodePool->name, &Steering::nodePool);
    if (wanted == steerings.end() && !nodePool->borrowed) continue;
    try {
      follow(nodePool->name, wanted == steerings.end() ? Steering{} : *wanted);
    } catch (const kube::ApiError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return std::nullopt;
}

void KarpenterController::follow(const std::string& name, const Steering& steering) {
  const std::string path = api::nodePools.path({}, name);
  const auto stored = context_.client.get(path);
  const Json patch = api::nodePoolPatch(stored.root(), steering);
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
