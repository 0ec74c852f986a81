#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/pod_group.h"
#include "json/view.h"
#include "kube/resource.h"
#include "model/frozen.h"
#include "model/pod.h"

/// Volcano keeps a PodGroup Pending until the cluster could hold it, and the group's controller
/// makes no pods until then. Somebody has to buy nodes for pods that do not exist yet.
namespace goodput::api::volcano {

inline const kube::Resource jobs{"batch.volcano.sh", "v1alpha1", "jobs"};
inline const kube::Resource queues{"scheduling.volcano.sh", "v1beta1", "queues"};
inline const kube::Resource priorityClasses{"scheduling.k8s.io", "v1", "priorityclasses"};

struct Task {
  /// Named as the task's pods will be, less their index.
  model::Pod pod;
  std::string priorityClass;
  int replicas = 0;
  int minAvailable = 0;
};

struct Job {
  std::string uid;
  std::vector<Task> tasks;
};
Job decodeJob(json::View object);

struct Queue {
  std::string name;
  bool open = true;
  /// Only the resources named here are limited.
  model::ByName<double> capability;
  model::Resources allocated;

  bool operator==(const Queue&) const = default;
};
Queue decodeQueue(json::View object);

struct PriorityClass {
  std::string name;
  int value = 0;
  bool isDefault = false;

  bool operator==(const PriorityClass&) const = default;
};
PriorityClass decodePriorityClass(json::View object);

struct Objects {
  model::List<PodGroup> groups;
  /// Absent if they cannot be read.
  std::optional<model::List<Job>> jobs;
  model::List<Queue> queues;
  model::List<PriorityClass> priorityClasses;
};

/// The most stand-ins at one time. The largest groups are left out, each as a whole.
inline constexpr int mostExpectedPods = 5000;

/// Stand-ins for the `minMember` pods of each Pending group that wants GPUs, has none of `pods`,
/// and is within its queue's capability.
model::List<model::Pod> expectedPods(const Objects& objects,
                                     const model::Frozen<model::Shared<model::Pod>>& pods);

}  // namespace goodput::api::volcano
