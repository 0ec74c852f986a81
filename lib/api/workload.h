#pragma once

#include <string>
#include <string_view>

#include "json/view.h"
#include "kube/events.h"
#include "model/pod.h"

/// Groups pods by what the frameworks write on them, so that no other kind has to be watched.
namespace goodput::api {

/// How the name of a Gang begins if it is a PodGroup, of Volcano or of scheduler-plugins.
inline constexpr std::string_view volcanoGang = "Volcano/";
inline constexpr std::string_view pluginGang = "PodGroup/";
/// The annotation by which a pod names its Volcano PodGroup.
inline constexpr std::string_view volcanoGroupName = "scheduling.k8s.io/group-name";

/// Empty for a bare pod.
struct Controller {
  std::string kind;
  std::string name;
  std::string uid;
};

Controller controllerOf(json::View metadata);

/// These need the pod's meta, labels and annotations; gangOf also its workload.
model::Workload workloadOf(const model::Pod& pod, const Controller& controller, json::View spec);
/// Takes any PodGroup that the pod names for a gang, since the pod does not show its `minMember`.
model::Shared<model::Gang> gangOf(const model::Pod& pod, json::View spec = {});
/// For a pod whose gang is a PodGroup: the gang that it is in if that group turns out to be none.
model::Shared<model::Gang> gangWithoutPodGroup(const model::Pod& pod);

/// For an Event. The group is left out for a kind that Goodput does not know.
kube::ObjectReference referTo(const model::Workload& workload);

}  // namespace goodput::api
