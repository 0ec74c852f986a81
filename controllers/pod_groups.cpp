#include "controllers/pod_groups.h"

#include <algorithm>
#include <memory>

namespace goodput::controllers {
namespace {

model::Shared<model::Pod> withoutPodGroup(model::Pod pod) {
  pod.gang = api::gangWithoutPodGroup(pod);
  return std::make_shared<const model::Pod>(std::move(pod));
}

}  // namespace

void PodGroups::watch(const kube::Resource& resource) {
  const std::lock_guard lock(mutex_);
  informers_.try_emplace(&resource, client_, resource, kube::InformerOptions{.optional = true},
                         api::decodePodGroup, onChange_);
}

bool PodGroups::synced() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(informers_, [](const auto& each) { return each.second.synced(); });
}

model::List<api::PodGroup> PodGroups::list() const {
  const std::lock_guard lock(mutex_);
  model::List<api::PodGroup> all;
  for (const auto& [resource, informer] : informers_) {
    const auto groups = informer.list();
    all.insert(all.end(), groups->begin(), groups->end());
  }
  return all;
}

PodGroups::Pods PodGroups::regroup(const Pods& pods) const {
  const std::lock_guard lock(mutex_);
  std::vector<model::Shared<void>> sources{pods};
  for (const auto& [resource, informer] : informers_) sources.push_back(informer.list());
  if (std::exchange(sources_, sources) == sources) return regrouped_;

  const auto before = std::exchange(copies_, {});
  model::List<model::Pod> regrouped;
  for (std::size_t i = 0; i < pods->size(); ++i) {
    const auto& pod = (*pods)[i];
    if (!hasGroupOfOne(*pod)) continue;
    if (regrouped.empty()) regrouped = *pods;
    const auto known = before.find(pod);
    regrouped[i] = copies_[pod] = known != before.end() ? known->second : withoutPodGroup(*pod);
  }
  if (regrouped.empty()) {
    regrouped_ = pods;
  } else if (!regrouped_ || regrouped != *regrouped_) {
    regrouped_ = std::make_shared<const model::List<model::Pod>>(std::move(regrouped));
  }
  return regrouped_;
}

bool PodGroups::hasGroupOfOne(const model::Pod& pod) const {
  const auto named = api::podGroupOf(pod);
  const auto informer = named ? informers_.find(named->resource) : informers_.end();
  if (informer == informers_.end()) return false;
  const auto group = informer->second.find(pod.meta.ns, named->name);
  return group && !group->isGang();
}

}  // namespace goodput::controllers
