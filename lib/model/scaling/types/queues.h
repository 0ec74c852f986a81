#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

/// Work that waits for the cluster before it has any pods: in Kueue, or as a ProvisioningRequest.
namespace goodput::model::scaling {

struct PodTemplates {
  struct Set {
    /// Stands in for each of its pods.
    Shared<Pod> pod;
    int count = 0;
    /// Kueue may admit it with only this many.
    int minCount = count;
  };

  /// Only those that want GPUs.
  std::vector<Set> sets;

  /// A stand-in for each pod, largest first.
  List<Pod> pods() const;
  /// The pods themselves change only with their object's generation.
  bool operator==(const PodTemplates& other) const { return sets.size() == other.sets.size(); }
};

/// The most pods of one Workload or ProvisioningRequest.
inline constexpr int mostQueuedPods = 16'384;

/// A Workload of Kueue's that has not finished.
struct QueuedWorkload {
  struct Owner {
    std::string apiVersion;
    std::string kind;
    std::string name;
    std::string uid;

    bool operator==(const Owner&) const = default;
  };
  /// GPUs of one ResourceFlavor.
  struct Usage {
    InternedText flavor;
    double gpus = 0;

    bool operator==(const Usage&) const = default;
  };

  Meta meta;
  /// The job. Its kind is empty where there is none.
  Owner owner;
  InternedText localQueue;
  int priority = 0;
  /// It has our name among its gates, or anyone else's.
  bool gated = false;
  bool gatedByOthers = false;
  bool active = true;
  /// When we found it worth running.
  std::optional<Time> letThrough;
  /// These two are set while it has quota.
  InternedText clusterQueue;
  std::vector<Usage> usage;
  /// Empty unless it has our gate or has passed it.
  PodTemplates templates;
  /// What is wrong with it. Such a Workload is not held.
  std::string problem;

  bool hasQuota() const { return !clusterQueue->empty(); }
  bool operator==(const QueuedWorkload&) const = default;
};

/// A ClusterQueue, or a Cohort, as far as it concerns GPUs.
struct QuotaHolder {
  struct Quota {
    std::string flavor;
    double nominal = 0;
    double borrowingLimit = std::numeric_limits<double>::infinity();

    bool operator==(const Quota&) const = default;
  };

  Meta meta;
  /// The cohort that it is in; empty for none.
  std::string cohort;
  std::vector<Quota> quotas;
  bool strictFifo = false;
  bool stopped = false;
  /// It may evict its own workloads of lower priority, and other queues' that borrow.
  bool preemptsOwn = false;
  bool reclaims = false;

  bool operator==(const QuotaHolder&) const = default;
};

struct Queues {
  List<QueuedWorkload> workloads;
  List<QuotaHolder> clusterQueues;
  List<QuotaHolder> cohorts;
  /// The ClusterQueue of each LocalQueue, by "namespace/name".
  ByName<std::string> localQueues;
  /// The node labels of each ResourceFlavor.
  ByName<Labels> flavors;
};

/// A ProvisioningRequest of one of Cluster Autoscaler's two classes.
struct CapacityRequest {
  enum class State {
    /// Nobody has answered it.
    New,
    Accepted,
    Provisioned,
    /// It has failed, its booking has expired, or another autoscaler serves it.
    Closed,
  };

  Meta meta;
  /// Nodes may be bought for it. Otherwise it only asks whether there is room.
  bool scalesUp = false;
  /// It fails at once where there is no room.
  bool noRetry = false;
  State state = State::New;
  Time provisionedAt;
  /// The Kueue Workload that it is for, if any.
  std::string workload;
  PodTemplates templates;
  /// What is wrong with it. Such a request is left alone.
  std::string problem;
};

/// Room and bandwidth that are promised to pods that do not run yet.
struct Booking {
  List<Pod> pods;
  /// This many of them exist, and find their own room.
  std::size_t made = 0;
  /// The node labels that Kueue gives them. May be null.
  const Labels* flavor = nullptr;
};

/// As long as Cluster Autoscaler keeps provisioned room, and tries to find it.
inline constexpr Duration bookedFor = 10min;
inline constexpr Duration triedFor = 7 * 24h;

inline List<Pod> PodTemplates::pods() const {
  List<Pod> all;
  for (const Set& set : sets) all.insert(all.end(), static_cast<std::size_t>(set.count), set.pod);
  std::ranges::stable_sort(all, {}, [](const Shared<Pod>& pod) { return -pod->requests.gpus(); });
  return all;
}

}  // namespace goodput::model::scaling
