#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/node.h"
#include "model/placement/score.h"
#include "model/pod.h"

namespace goodput::model::placement {

/// What a node can deliver beyond its allocatable resources, from its report.
struct Capacity {
  std::string node;
  Vector amounts;

  bool operator==(const Capacity&) const = default;
};

/// What the extender knows of the cluster.
struct Survey {
  List<Node> nodes;
  List<Pod> pods;
  List<Capacity> capacities;
  /// What each image reads, in MB/s for each GPU.
  ByName<double> appetites;
};

/// Judges nodes for one pod after another, and counts each pod on its best node until its binding
/// shows: the scheduler tells an extender nothing of what it chose.
class Placer {
 public:
  void update(Survey survey);
  /// A fit for each of the nodes, in their order. Asking again about a pod moves its booking.
  std::vector<Fit> place(const Pod& pod, std::span<const std::string_view> nodes, Time now);

 private:
  struct Booking {
    std::string node;
    Vector demand;
    Time made;
    Duration lasts;
  };

  struct Host {
    const Node* node = nullptr;
    Site site;
  };

  Vector demandOf(const Pod& pod) const;

  Survey survey_;
  /// The names are those of the survey's nodes.
  std::unordered_map<std::string_view, Host> hosts_;
  /// By the pod's UID.
  ByName<Booking> bookings_;
};

}  // namespace goodput::model::placement
