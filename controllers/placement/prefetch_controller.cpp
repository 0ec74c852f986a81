#include "controllers/placement/prefetch_controller.h"

#include <nlohmann/json.hpp>

#include "api/kinds.h"
#include "controllers/once.h"
#include "model/placement/prefetch.h"

namespace goodput::controllers {

PrefetchController::PrefetchController(const Context& context, const Latest<Assessment>& assessment)
    : context_(context),
      assessment_(assessment),
      // Tenants decide how many pods ask.
      queue_({.name = "prefetch", .keysPerSecond = 10, .burst = 50},
             once([this](const auto& key) { reconcile(key); })),
      subscription_(assessment.subscribe([this] {
        const auto latest = assessment_.get();
        for (const auto& pod : latest->fleet->cluster.pods) {
          if (pod->hints().tunePrefetch &&
              model::placement::newPrefetchDepth(*pod, latest->diagnosis->of(pod->node))) {
            queue_.add(pod->meta.key());
          }
        }
      })) {}

void PrefetchController::reconcile(const std::string& key) {
  const auto slash = key.find('/');
  const auto pod = context_.caches.pods.find(key.substr(0, slash), key.substr(slash + 1));
  if (!pod || context_.caches.pause()) return;
  const auto depth =
      model::placement::newPrefetchDepth(*pod, assessment_.get()->diagnosis->of(pod->node));
  if (!depth) return;
  if (!context_.permissions.allow("patch", api::pods)) {
    return context_.events.record(
        {api::pods.referTo(pod->meta), kube::EventType::Warning, "PermissionMissing",
         "To tune this pod's prefetch, set the chart's value permissions.prefetch to true."});
  }
  Json patch{{"metadata", {{"uid", pod->meta.uid}}}};
  patch["metadata"]["annotations"][model::names::prefetchBatches] = std::to_string(*depth);
  context_.caches.pods.accept(
      context_.client.patch(api::pods.pathOf(pod->meta), kube::PatchType::Merge, patch).root());
}

}  // namespace goodput::controllers
