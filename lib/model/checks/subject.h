#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/finding.h"
#include "model/fleet.h"
#include "model/sample.h"
#include "model/text.h"

namespace goodput::model {

/// A threshold with hysteresis: once crossed it lies a tenth lower, so noise cannot toggle it.
inline bool reaches(Reading reading, double threshold, bool reachedBefore) {
  return reading >= (reachedBefore ? threshold * 0.9 : threshold);
}

struct Diagnosis;

/// All that one check may look at.
struct Subject {
  const FleetNode& member;
  const Sample& sample;
  const ByName<PodSample>& podSamples;
  Time now;
  /// The policy's rule for this check, and its last finding. Either may be null.
  const Rule* rule = nullptr;
  const Finding* previous = nullptr;
  /// As in `Observations`.
  bool last = false;
  /// What this sample has been found to show, but for the findings.
  const Diagnosis* measured = nullptr;

  PowerCurve powerCurve() const { return member.pool ? member.pool->power : PowerCurve{}; }
  bool ignores(std::string_view device) const {
    return rule && matchesAny(rule->ignoreDevices, device);
  }
  bool reaches(Reading reading, double threshold) const {
    return model::reaches(reading, threshold, previous && previous->state == State::Faulty);
  }
};

inline Verdict healthy() { return {.reason = "Healthy"}; }
Verdict healthy(std::string_view reason, std::string evidence = {});
Verdict unknown(std::string_view reason, std::string evidence);
Verdict faulty(std::string_view reason, std::string evidence, std::string nextStep,
               Scope scope = Scope::Node);

/// Gathers a check's verdicts on single devices into one for the node.
class Verdicts {
 public:
  explicit Verdicts(const Subject& subject) : subject_(subject) {}

  /// `judge` gives nothing for a device that it has no signal from.
  template <typename Device, typename Judge>
  Verdicts& judge(const std::vector<Device>& devices, Judge judge) {
    for (const Device& device : devices) {
      std::optional<Verdict> verdict = judge(device);
      if (isIgnored(device)) verdict = healthy();
      if (verdict && !verdict->evidence.empty()) verdict->devices = {device.name};
      add(std::move(verdict));
    }
    return *this;
  }
  Verdicts& add(std::optional<Verdict>&& verdict);

  /// The worst state with every device in it and their evidence, led by the reason that comes first
  /// in `worstReasons`. Nothing if no device had a signal.
  std::optional<Verdict> worst(std::initializer_list<std::string_view> worstReasons = {}) const;

 private:
  template <typename Device>
  bool isIgnored(const Device& device) const {
    if constexpr (requires { device.device; }) {
      if (subject_.ignores(device.device)) return true;
    }
    return subject_.ignores(device.name);
  }

  const Subject& subject_;
  /// The first in the worst state so far, and the others in it that have evidence to add.
  std::optional<Verdict> first_;
  std::vector<Verdict> others_;
};

}  // namespace goodput::model
