#include "controllers/scaling/informers.h"

#include <algorithm>
#include <chrono>

#include "api/kinds.h"

namespace goodput::controllers {
namespace {

using model::scaling::Snapshot;

/// Every gang is short while its pods are being made, and each new watch begins with a list.
constexpr model::Duration keepUnusedWatch = std::chrono::minutes(5);
/// Each watch has a thread and a connection. Further namespaces share one watch of the cluster.
constexpr std::size_t mostWatchedNamespaces = 8;

bool anyIsPending(const model::List<api::PodGroup>& groups) {
  return std::ranges::any_of(groups, [](const auto& group) { return group->pending.has_value(); });
}

}  // namespace

ScalingInformers::Volcano::Volcano(kube::Client& client, const std::function<void()>& onChange)
    : jobs(client, api::volcano::jobs, {.optional = true}, api::volcano::decodeJob, onChange),
      queues(client, api::volcano::queues, {.optional = true}, api::volcano::decodeQueue, onChange),
      priorityClasses(client, api::volcano::priorityClasses, {.optional = true},
                      api::volcano::decodePriorityClass, onChange) {}

ScalingInformers::SucceededPods::SucceededPods(kube::Client& client, const std::string& ns,
                                               const std::function<void()>& onChange)
    : pods(client, api::pods, {.ns = ns, .fieldSelector = api::succeededPods},
           api::decodeSucceededPod, onChange) {}

ScalingInformers::ScalingInformers(kube::Client& client, Caches& caches,
                                   const std::function<void(bool)>& onChange)
    : client_(client),
      caches_(caches),
      onChange_([onChange] { onChange(false); }),
      onNews_([onChange] { onChange(true); }),
      budgets_(client, api::disruptionBudgets, {}, api::decodeDisruptionBudget, onChange_),
      daemons_(client, api::daemonSets, {}, api::decodeDaemonSet, onChange_),
      volumes_(client, api::persistentVolumes, {}, api::decodeVolume, onChange_),
      podGroupsChanged_(caches.podGroupsChanged.subscribe(onNews_)) {}

bool ScalingInformers::sync() {
  if (caches_.autoscalers.list()->empty()) {
    jobs_.reset();
    volcano_.reset();
    succeeded_.clear();
  } else if (!autoscaling()) {
    jobs_.emplace(client_, api::jobs, kube::InformerOptions{.optional = true},
                  api::decodeJobDeadline, onChange_);
    caches_.podGroups.watch(api::volcanoPodGroups);
  }
  if (!syncNamespaces() || !caches_.podGroups.synced()) return false;
  if (autoscaling() && !volcano_ && anyIsPending(caches_.podGroups.list())) {
    volcano_.emplace(client_, onNews_);
  }
  return budgets_.synced() && daemons_.synced() && volumes_.synced() &&
         (!jobs_ || jobs_->synced()) &&
         (!volcano_ || (volcano_->jobs.synced() && volcano_->queues.synced() &&
                        volcano_->priorityClasses.synced()));
}

bool ScalingInformers::syncNamespaces() {
  const auto tiers = caches_.tiers.list();
  if (std::ranges::all_of(*tiers, [](const auto& tier) { return tier->shares.empty(); })) {
    namespaces_.reset();
  } else if (!namespaces_) {
    namespaces_.emplace(client_, api::namespaces, kube::InformerOptions{.optional = true},
                        api::decodeNamespace, onChange_);
  }
  return !namespaces_ || namespaces_->synced();
}

void ScalingInformers::addTo(Snapshot& snapshot, model::Time now) {
  snapshot.budgets = *budgets_.list();
  snapshot.daemons = *daemons_.list();
  addVolumes(snapshot);
  addNamespaces(snapshot);
  if (!autoscaling()) return;
  addJobDeadlines(snapshot);
  addPodGroups(snapshot);
  addSucceededMembers(snapshot, now);
}

void ScalingInformers::addNamespaces(Snapshot& snapshot) const {
  if (!namespaces_) return;
  const auto namespaces = namespaces_->list();
  for (const auto& each : *namespaces) snapshot.namespaces[each->name] = each->labels;
}

void ScalingInformers::addVolumes(Snapshot& snapshot) const {
  const auto volumes = volumes_.list();
  for (const auto& volume : *volumes) {
    if (!volume->reach.terms.empty()) snapshot.volumes[volume->claim] = volume->reach;
    if (volume->shared) snapshot.sharedClaims.insert(volume->claim);
  }
}

void ScalingInformers::addJobDeadlines(Snapshot& snapshot) const {
  const auto jobs = jobs_->list();
  for (const auto& job : *jobs) {
    if (const auto& deadline = *job) snapshot.jobDeadlines[deadline->job] = deadline->at;
  }
}

void ScalingInformers::addPodGroups(Snapshot& snapshot) const {
  const auto groups = caches_.podGroups.list();
  for (const auto& group : groups) {
    if (group->isGang()) snapshot.gangSizes[group->meta.ns + '/' + group->gang] = group->minMember;
  }
  if (!volcano_ || !anyIsPending(groups)) return;
  api::volcano::Objects objects{.groups = groups,
                                .jobs = *volcano_->jobs.list(),
                                .queues = *volcano_->queues.list(),
                                .priorityClasses = *volcano_->priorityClasses.list()};
  if (objects.jobs->empty() && !volcano_->jobs.problem().empty()) objects.jobs.reset();
  snapshot.expectedPods = api::volcano::expectedPods(objects, snapshot.fleet.cluster.pods);
}

void ScalingInformers::addSucceededMembers(Snapshot& snapshot, model::Time now) {
  const auto gangs = api::findShortGangs(snapshot.fleet.cluster.pods, snapshot.gangSizes);
  for (const auto& [key, gang] : gangs) {
    SucceededPods& watch = succeededPodsIn(gang.ns);
    watch.lastUsed = now;
    const int members = api::countSucceeded(gang, *watch.pods.list());
    if (members > 0) snapshot.succeededMembers[key] = members;
  }
  std::erase_if(succeeded_,
                [&](const auto& each) { return now - each.second.lastUsed > keepUnusedWatch; });
}

ScalingInformers::SucceededPods& ScalingInformers::succeededPodsIn(const std::string& ns) {
  const bool own = succeeded_.contains(ns) ||
                   (!succeeded_.contains("") && succeeded_.size() < mostWatchedNamespaces);
  const std::string scope = own ? ns : "";
  return succeeded_.try_emplace(scope, client_, scope, onChange_).first->second;
}

}  // namespace goodput::controllers
