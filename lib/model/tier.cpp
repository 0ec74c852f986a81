#include "model/tier.h"

#include <algorithm>

#include "model/text.h"

namespace goodput::model {

std::optional<Step> Ladder::stepNamed(std::string_view name) const {
  const auto found = std::ranges::find(steps, name, &Step::name);
  if (found != steps.end()) return *found;
  if (kind == Kind::VolumeAttributes) {
    if (!name.empty() || !withoutClassMBps) return std::nullopt;
    return Step{.sharedMBps = *withoutClassMBps};
  }
  if (steps.empty()) return std::nullopt;
  const Step& known = steps.back();
  const double times = 1.0 * parseCount(name).value_or(0) / parseCount(known.name).value_or(1);
  return Step{std::string(name), times * known.sharedMBps, times * known.hourly};
}

Ladder ladderOfReplicas(int least, int most, double eachMBps, double eachHourly) {
  Ladder ladder{.kind = Ladder::Kind::Replicas, .changeEvery = 10min, .refill = 20min};
  for (int count = least; count <= most; ++count) {
    ladder.steps.push_back({std::to_string(count), count * eachMBps, count * eachHourly});
  }
  return ladder;
}

bool Tier::Volumes::match(const VolumeSource& source) const {
  const auto in = [](const std::vector<std::string>& names, const std::string& name) {
    return !name.empty() && std::ranges::count(names, name) > 0;
  };
  return in(storageClasses, source.storageClass) || in(csiDrivers, source.csiDriver) ||
         in(nfsServers, source.nfsServer);
}

void Tier::standOn(const PresentStep& step) {
  sharedMBps = step.sharedMBps;
  stepHourly = step.hourly;
  provenMBps = step.provenMBps;
}

}  // namespace goodput::model
