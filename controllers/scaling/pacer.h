#pragma once

#include <optional>

#include "model/pod.h"

namespace goodput::controllers {

/// Decides when to plan. Pods and nodes change all the time on a large cluster, and a plan is only
/// urgent while some pod waits.
class Pacer {
 public:
  /// Takes the pods that wait for a node or at our gate, and whether anything but a pod or a node
  /// has changed.
  void notice(model::List<model::Pod> waiting, bool news, model::Time now);

  /// `wakeAt` is when the plan wants to be made again. After a failure there is a pause.
  void planned(std::optional<model::Time> wakeAt, bool succeeded, model::Time now);

  /// When the next plan is due, if one is.
  std::optional<model::Time> next() const;

 private:
  model::List<model::Pod> waiting_;
  /// When the waiting pods first and last changed since the last plan.
  std::optional<model::Time> firstChange_;
  model::Time lastChange_;
  std::optional<model::Time> wakeAt_;
  model::Time notBefore_;
};

}  // namespace goodput::controllers
