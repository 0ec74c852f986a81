#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/node.h"
#include "model/pod.h"
#include "model/scaling/types/node_group.h"
#include "model/scaling/types/queues.h"
#include "model/tier.h"

namespace goodput::model::scaling {

struct LiftGate {
  Shared<Pod> pod;
  /// Added to its node selector, where another pool that fits it is not worth running it in.
  Labels confinedTo;
  /// Reserved nodes, which its node affinity is made to rule out.
  std::vector<std::string> avoids;
  /// Labels of the nodes that have its data, which its node affinity is made to prefer.
  std::vector<std::string> prefers;
};

/// Takes our name from the gates of a Kueue Workload's job.
struct LetThrough {
  Meta workload;
  QueuedWorkload::Owner owner;
  /// It was found worth running. Otherwise it is only not ours to hold.
  bool approved = false;
};

/// Sets the conditions of a ProvisioningRequest.
struct AnswerRequest {
  enum class Answer { Waiting, Provisioned, NoCapacity, BookingExpired, Expired };

  Meta request;
  Answer answer = Answer::Waiting;
  bool scalesUp = false;
};

struct ResizePool {
  /// Its state must be stored first, so that a new leader finds every resize that was sent.
  std::string autoscaler;
  Resize resize;
};

/// The tier's state must be stored first. It is made only if the target still names `from`.
struct ResizeTier {
  Shared<Tier> tier;
  std::string from;
  std::string to;
};

struct LoadData {
  Meta dataset;
  Meta tier;
};

/// Evicts all of the pods or none.
struct Evict {
  /// Its state must be stored first. Empty for an evacuation.
  std::string autoscaler;
  List<Pod> pods;
};

struct SetRemovalTaint {
  Shared<Node> node;
  bool wanted = false;
};

/// All that a plan does to the world. Carry it out with `std::visit`, so that a new kind fails the
/// build wherever it is not handled.
using Action = std::variant<LiftGate, LetThrough, AnswerRequest, ResizePool, ResizeTier, LoadData,
                            Evict, SetRemovalTaint>;

}  // namespace goodput::model::scaling
