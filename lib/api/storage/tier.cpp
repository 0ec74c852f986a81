#include "api/storage/tier.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/spelling.h"

namespace goodput::api {
namespace {

using model::Ladder;

/// As in the CRD. A file has passed no API server, and each count becomes a step.
constexpr int mostReplicas = 1000;

Ladder::Target decodeTarget(json::View target, std::string apiVersion, std::string kind) {
  return {std::move(apiVersion), std::move(kind), target["namespace"].string(),
          target["name"].string()};
}

Ladder decodeVolumeLadder(json::View volume) {
  Ladder ladder{.target = decodeTarget(volume["claim"], "v1", "PersistentVolumeClaim")};
  for (const auto step : volume["steps"].items()) {
    ladder.steps.push_back({step["className"].string(), step["sharedMBps"].number().value_or(0),
                            step["hourly"].number().value_or(0)});
  }
  std::ranges::stable_sort(ladder.steps, {}, &model::Step::sharedMBps);
  return ladder;
}

Ladder decodeReplicaLadder(json::View replicas, Problems& problems) {
  const int least = replicas["min"].integer(1);
  const int most = replicas["max"].integer();
  if (least > most) problems.add("spec.scaling.replicas", "min must not exceed max");
  const auto each = replicas["perReplica"];
  Ladder ladder = model::ladderOfReplicas(std::max(least, 1), std::min(most, mostReplicas),
                                          each["sharedMBps"].number().value_or(0),
                                          each["hourly"].number().value_or(0));
  const auto target = replicas["scaleTargetRef"];
  ladder.target = decodeTarget(target, target["apiVersion"].string(), target["kind"].string());
  ladder.refill =
      problems.duration(replicas["refill"], "spec.scaling.replicas.refill", DurationForm::Coarse)
          .value_or(ladder.refill);
  return ladder;
}

Ladder decodeLadder(json::View spec, Problems& problems) {
  const auto scaling = spec["scaling"];
  const auto replicas = scaling["replicas"];
  const auto volume = scaling["volumeAttributes"];
  if (!replicas == !volume) {
    problems.add("spec.scaling", "must name exactly one of volumeAttributes and replicas");
  }
  Ladder ladder = replicas ? decodeReplicaLadder(replicas, problems) : decodeVolumeLadder(volume);
  ladder.withoutClassMBps = spec["throughput"]["sharedMBps"].number();
  ladder.mode = parseEnum<model::Mode>(scaling["mode"].text()).value_or(model::Mode::Observe);
  ladder.maxHourlyCost = scaling["maxHourlyCost"].number();
  const auto read = [&](model::Duration& span, const std::string& key) {
    span =
        problems.duration(scaling[key], "spec.scaling." + key, DurationForm::Coarse).value_or(span);
  };
  read(ladder.window, "window");
  read(ladder.changeEvery, "changeEvery");
  read(ladder.unneededFor, "unneededFor");
  return ladder;
}

std::vector<model::Share> decodeShares(json::View list, Problems& problems) {
  std::vector<model::Share> shares;
  for (const auto share : list.items()) {
    const std::string field = fmt::format("spec.shares[{}]", shares.size());
    model::Share& decoded = shares.emplace_back(
        model::Share{.name = share["name"].string(),
                     .weight = share["weight"].number().value_or(1),
                     .reservedMBps = share["reservedMBps"].number().value_or(0)});
    if (const auto namespaces = share["namespaceSelector"]) {
      decoded.namespaces = problems.selector(namespaces, field + ".namespaceSelector");
    }
    for (const auto queue : share["localQueues"].items()) {
      decoded.localQueues.push_back(queue["namespace"].string() + '/' + queue["name"].string());
    }
    if (!decoded.namespaces && !share["localQueues"]) {
      problems.add(field, "needs namespaceSelector or localQueues");
    }
  }
  return shares;
}

model::Preload decodePreload(json::View view, Problems& problems) {
  model::Preload preload{.sourceMBps = view["sourceMBps"].number()};
  preload.timeout = problems.duration(view["timeout"], "spec.preload.timeout", DurationForm::Coarse)
                        .value_or(preload.timeout);
  return preload;
}

model::Tier decode(json::View object, Problems& problems) {
  const auto spec = object["spec"];
  const auto traffic = spec["traffic"];
  const auto volumes = spec["volumes"];
  model::Tier tier{.meta = decodeMeta(object),
                   .perNodeHourly = spec["price"]["perNodeHourly"].number().value_or(0),
                   .fixedHourly = spec["price"]["fixedHourly"].number().value_or(0),
                   .perNodeMBps = spec["throughput"]["perNodeMBps"].number(),
                   .sharedMBps = spec["throughput"]["sharedMBps"].number(),
                   .traffic = {traffic["interfaces"].strings(), traffic["devices"].strings(),
                               traffic["mounts"].strings()},
                   .volumes = {volumes["storageClasses"].strings(), volumes["csiDrivers"].strings(),
                               volumes["nfsServers"].strings()},
                   .shares = decodeShares(spec["shares"], problems)};
  if (spec["preload"]) tier.preload = decodePreload(spec["preload"], problems);
  if (spec["preload"] && !volumes) problems.add("spec", "preload needs volumes");
  if (spec["scaling"]) tier.ladder = decodeLadder(spec, problems);

  const auto status = object["status"];
  if (const auto hourly = status["stepHourly"].number(); hourly && tier.ladder) {
    tier.standOn(
        {status["sharedMBps"].number().value_or(0), *hourly, status["provenMBps"].number()});
  }
  tier.problem = problems.text();
  return tier;
}

}  // namespace

model::Tier decodeTier(json::View object) {
  Problems problems;
  return decode(object, problems);
}

std::vector<Problem> problemsOfTier(json::View object) {
  Problems problems;
  decode(object, problems);
  return problems.each();
}

}  // namespace goodput::api
