#pragma once

#include <functional>
#include <vector>

#include "api/kinds.h"
#include "api/scaling/steering.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// What the PoolAutoscalers ask of other autoscalers. It is read from their status, so every
/// replica knows it, and a change of leader ends no hold.
class Steerings {
 public:
  using List = std::vector<model::scaling::Steering>;

  explicit Steerings(kube::Client& client, std::function<void()> onChange = {})
      : autoscalers_(client, api::autoscalers, {}, api::decodeSteerings, std::move(onChange)) {}

  bool synced() const { return autoscalers_.synced(); }
  /// False while what it holds may be out of date.
  bool current() const { return synced() && autoscalers_.problem().empty(); }

  List all() const {
    List all;
    const auto autoscalers = autoscalers_.list();
    for (const auto& each : *autoscalers) all.insert(all.end(), each->begin(), each->end());
    return all;
  }

 private:
  kube::Informer<List> autoscalers_;
};

}  // namespace goodput::controllers
