#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "api/pod_group.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// The PodGroups of Volcano and of scheduler-plugins, from any thread. Most clusters have neither
/// kind, so each is watched only once somebody asks for it.
class PodGroups {
 public:
  using Pods = model::Shared<model::List<model::Pod>>;

  PodGroups(kube::Client& client, std::function<void()> onChange)
      : client_(client), onChange_(std::move(onChange)) {}

  /// Takes api::volcanoPodGroups or api::pluginPodGroups, and does nothing the second time.
  void watch(const kube::Resource& resource);
  /// A kind that cannot be read counts as synced and empty.
  bool synced() const;
  model::List<api::PodGroup> list() const;

  /// Takes pods out of the PodGroups that are no gangs. A group that is not known stays a gang. The
  /// same pointers come back, for the list and for each pod, until something changes.
  Pods regroup(const Pods& pods) const;

 private:
  bool hasGroupOfOne(const model::Pod& pod) const;

  kube::Client& client_;
  std::function<void()> onChange_;

  mutable std::mutex mutex_;
  /// The lists that `regrouped_` was made from.
  mutable std::vector<model::Shared<void>> sources_;
  mutable Pods regrouped_;
  /// The regrouped pods, by their originals.
  mutable std::unordered_map<model::Shared<model::Pod>, model::Shared<model::Pod>> copies_;
  std::map<const kube::Resource*, kube::Informer<api::PodGroup>> informers_;
};

}  // namespace goodput::controllers
