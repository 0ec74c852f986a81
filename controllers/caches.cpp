#include "controllers/caches.h"

#include "api/devices.h"
#include "api/kinds.h"
#include "api/node.h"
#include "api/pause.h"
#include "api/pod.h"
#include "api/policy.h"
#include "api/pool.h"
#include "api/scaling/spec.h"
#include "api/storage/tier.h"
#include "controllers/clock.h"
#include "model/newer_nodes.h"

namespace goodput::controllers {
namespace {

auto notifying(const Notifier& notifier) {
  return [&notifier] { notifier.notify(); };
}

}  // namespace

Caches::Caches(kube::Client& client, const std::string& ownScheduler)
    : podGroups(client, notifying(podGroupsChanged)),
      claims(client, notifying(podsChanged)),
      devices(client,
              [this] {
                podsChanged.notify();
                nodesChanged.notify();
              }),
      nodes(client, api::nodes, {}, api::decodeNode, notifying(nodesChanged)),
      pods(
          client, api::pods, {.fieldSelector = api::unfinishedPods},
          [this, ownScheduler](json::View object) {
            model::Pod pod = api::decodePodKnowing(ownScheduler, object);
            if (const auto group = api::podGroupOf(pod)) podGroups.watch(*group->resource);
            if (!pod.constraints().deviceClaims.empty()) devices.watchClaims();
            return pod;
          },
          notifying(podsChanged)),
      policies(client, api::policies, {}, api::decodePolicy, notifying(specsChanged)),
      pools(client, api::pools, {}, api::decodePool, notifying(specsChanged)),
      tiers(
          client, api::tiers, {},
          [this](json::View object) {
            model::Tier tier = api::decodeTier(object);
            if (!tier.volumes.empty()) claims.watch();
            return tier;
          },
          notifying(specsChanged)),
      autoscalers(client, api::autoscalers, {}, api::decodeAutoscaler, notifying(specsChanged)),
      pauses(client, api::pauses, {}, api::decodePause, notifying(specsChanged)) {}

std::string Caches::waitingFor() const {
  std::string waiting;
  const auto check = [&](const auto& informer, const api::Kind& kind) {
    if (informer.synced() || !waiting.empty()) return;
    const std::string problem = informer.problem();
    waiting = problem.empty() ? kind.plural : kind.plural + ": " + problem;
  };
  check(policies, api::policies);
  check(pools, api::pools);
  check(tiers, api::tiers);
  check(autoscalers, api::autoscalers);
  if (!knowsOfPauses()) check(pauses, api::pauses);
  check(nodes, api::nodes);
  check(pods, api::pods);
  if (waiting.empty() && !claims.synced()) return api::claims.plural;
  if (waiting.empty() && !devices.synced()) return api::dra::slices.plural;
  return waiting.empty() && !podGroups.synced() ? "podgroups" : waiting;
}

model::Shared<model::Fleet> Caches::fleet() const {
  const std::lock_guard lock(mutex_);
  const auto poolList = pools.list();
  const model::Devices claimed = devices.devices();
  const auto nodeList = recount_.nodes(nodes.list(), claimed, *poolList);
  const auto podList = recount_.pods(podGroups.regroup(pods.list()), claimed, *poolList);
  const auto policyList = policies.list();
  const auto tierList = tiers.list();
  const auto pauseList = pauses.list();
  const auto sources = claims.sources();
  const decltype(resolvedFrom_) lists{nodeList, podList,   policyList, poolList,
                                      tierList, pauseList, sources};
  if (lists == resolvedFrom_) return fleet_;

  const bool onlyNodes = std::equal(lists.begin() + 1, lists.end(), resolvedFrom_.begin() + 1);
  auto fleet = onlyNodes ? model::withNewerNodes(*fleet_, *nodeList) : std::nullopt;
  if (!fleet) {
    fleet = model::resolve(
        {*nodeList, podList, *policyList, *poolList, *tierList, *pauseList, sources});
  }
  fleet_ = std::make_shared<const model::Fleet>(std::move(*fleet));
  resolvedFrom_ = lists;
  return fleet_;
}

std::optional<model::Pause> Caches::pause() const { return model::pauseAt(*pauses.list(), now()); }

}  // namespace goodput::controllers
