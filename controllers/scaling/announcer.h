#pragma once

#include <string>
#include <unordered_map>

#include "kube/events.h"
#include "model/scaling/plan.h"

namespace goodput::controllers {

/// Turns decisions into Events: when they are made, and again before the last one expires.
class Announcer {
 public:
  explicit Announcer(kube::EventRecorder& events) : events_(events) {}

  void announce(const model::scaling::FleetPlan& plan, model::Time now);

 private:
  void announce(const model::scaling::Plan& plan);
  void announce(const model::scaling::TierPlan& plan);
  /// `topic` tells apart the Events of one object that have the same reason.
  void say(kube::Event event, const std::string& topic = {});

  kube::EventRecorder& events_;
  model::Time now_;
  int sent_ = 0;
  /// When each was last sent.
  std::unordered_map<std::string, model::Time> standing_;
  std::unordered_map<std::string, model::Time> before_;
};

}  // namespace goodput::controllers
