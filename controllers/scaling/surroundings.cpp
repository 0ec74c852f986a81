#include "controllers/scaling/surroundings.h"

namespace goodput::controllers {

Surroundings::Surroundings(kube::Client& client, const std::function<void()>& onChange)
    : client_(client),
      onChange_(onChange),
      budgets_(client, api::disruptionBudgets, {}, api::decodeDisruptionBudget, onChange),
      daemons_(client, api::daemonSets, {}, api::decodeDaemonSet, onChange),
      volumes_(client, api::persistentVolumes, {}, api::decodeVolume, onChange) {}

bool Surroundings::synced() const {
  return budgets_.synced() && daemons_.synced() && volumes_.synced();
}

void Surroundings::addTo(model::scaling::Snapshot& snapshot,
                         const model::List<model::Pod>& waiting) {
  snapshot.budgets = *budgets_.list();
  snapshot.daemons = *daemons_.list();
  const auto volumes = volumes_.list();
  for (const auto& volume : *volumes) {
    if (!volume->reach.terms.empty()) snapshot.volumes[volume->claim] = volume->reach;
    if (volume->shared) snapshot.sharedClaims.insert(volume->claim);
  }

  for (const auto& pod : waiting) {
    const kube::Resource* resource = pod->gang ? api::podGroupsOf(*pod->gang) : nullptr;
    if (!resource) continue;
    podGroups_.try_emplace(resource, client_, *resource, kube::InformerOptions{},
                           api::decodePodGroup, onChange_);
  }
  for (const auto& [resource, informer] : podGroups_) {
    const auto groups = informer.list();
    for (const auto& group : *groups) snapshot.gangSizes[group->gang] = group->size;
  }
}

}  // namespace goodput::controllers
