#include "api/scaling/state.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <concepts>
#include <sstream>
#include <tuple>

#include "api/scaling/spec.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {

using namespace model::scaling;
using namespace model::throughput;

template <>
inline constexpr auto spellings<CostHold> = words("", "AboveCeiling", "StorageBound");
template <>
inline constexpr auto spellings<Exemption> =
    words("", "Priority", "GangStarted", "HoldExpired", "StandIn", "Resumed", "LetThrough");
template <>
inline constexpr auto spellings<BackOff::Kind> =
    words("", "Late", "MachineFailed", "Refused", "SetBack");
template <>
inline constexpr auto spellings<Retirement::Reason> =
    words("Unneeded", "Faulty", "GangIncomplete", "ProvisioningFailed");
template <>
inline constexpr auto spellings<StepChange::Proof> =
    words("", "Awaited", "Confirmed", "LimitElsewhere");

namespace {

constexpr std::ptrdiff_t maxWaits = 1000;

/// Names each field once, for both directions.
template <typename T, typename Visit>
void eachField(T& value, Visit field) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Wait>) {
    field("since", value.since);
    field("held", value.held);
    field("heldFor", value.heldFor);
    field("pods", value.pods);
    field("changed", value.changed);
    field("granted", value.granted);
    field("boughtIn", value.boughtIn);
    field("boughtAt", value.boughtAt);
    field("lacksRoomSince", value.lacksRoomSince);
    field("refusedSince", value.refusedSince);
    field("futileSince", value.newNodeUnusedSince);
    field("excuse", value.exemption);
    field("excusedUntil", value.exemptUntil);
  } else if constexpr (std::same_as<Plain, Order>) {
    field("at", value.at);
    field("nodes", value.nodes);
    field("gang", value.gang);
    field("adopted", value.adopted);
  } else if constexpr (std::same_as<Plain, Deletion>) {
    field("at", value.at);
    field("machine", value.machine);
    field("node", value.node);
  } else if constexpr (std::same_as<Plain, Intent>) {
    field("at", value.at);
    field("from", value.from);
    field("to", value.to);
  } else if constexpr (std::same_as<Plain, BackOff>) {
    field("since", value.since);
    field("until", value.until);
    field("failures", value.failures);
    field("cause", value.cause);
    field("kind", value.kind);
    field("machine", value.machine);
    field("nodes", value.nodes);
    field("resize", value.resize);
  } else if constexpr (std::same_as<Plain, FaultyNewNode>) {
    field("node", value.node);
    field("check", value.check);
    field("created", value.created);
  } else if constexpr (std::same_as<Plain, PoolRecord>) {
    field("intent", value.intent);
    field("orders", value.orders);
    field("outsiders", value.outsiders);
    field("removals", value.deletions);
    field("backOff", value.backOff);
    field("keepNodesUntil", value.keepNodesUntil);
    field("firstOrder", value.firstOrder);
    field("strikes", value.faultyNewNodes);
    field("lastShape", value.lastShape);
    field("lastSeenGpus", value.lastSeenGpus);
    field("lastResize", value.lastResize);
    field("lateNodes", value.lateNodes);
    field("failedMachines", value.failedMachines);
    field("timeoutsWithoutGpus", value.timeoutsWithoutGpus);
    field("bootTime", value.bootTime);
  } else if constexpr (std::same_as<Plain, model::SeenGpus>) {
    field("cards", value.cards);
    field("devices", value.devices);
  } else if constexpr (std::same_as<Plain, Retirement>) {
    field("reason", value.reason);
    field("since", value.since);
    field("tainted", value.tainted);
  } else if constexpr (std::same_as<Plain, model::Replacement>) {
    field("at", value.at);
    field("policy", value.policy);
    field("domain", value.domain);
  } else if constexpr (std::same_as<Plain, model::Workload>) {
    field("kind", value.kind);
    field("ns", value.ns);
    field("name", value.name);
    field("uid", value.uid);
  } else if constexpr (std::same_as<Plain, Dated>) {
    field("value", value.value);
    field("at", value.at);
  } else if constexpr (std::same_as<Plain, Footprint>) {
    field("pool", value.pool);
    field("gpus", value.gpus);
    field("at", value.at);
  } else if constexpr (std::same_as<Plain, Traffic>) {
    field("readMBps", value.readMBps);
    field("wantedMBps", value.wantedMBps);
    field("gpus", value.gpus);
  } else if constexpr (std::same_as<Plain, FlatStretch>) {
    field("smooth", value.smooth);
    field("least", value.least);
    field("most", value.most);
    field("intervals", value.intervals);
    field("peakMBps", value.peakMBps);
    field("confirmed", value.confirmed);
  } else if constexpr (std::same_as<Plain, Checkpoint::OfWorkload>) {
    field("workload", value.workload);
    field("slices", value.slices);
    field("cause", value.cause);
    field("mbpsPerGpu", value.mbpsPerGpu);
    field("footprint", value.footprint);
  } else if constexpr (std::same_as<Plain, Checkpoint>) {
    field("at", value.at);
    field("elapsed", value.elapsed);
    field("workloads", value.workloads);
    field("mbpsPerGpuOfImages", value.mbpsPerGpuOfImages);
    field("stretches", value.stretches);
    field("faultLosses", value.faultLosses);
  } else if constexpr (std::same_as<Plain, StepChange>) {
    field("from", value.from);
    field("to", value.to);
    field("at", value.at);
    field("ours", value.ours);
    field("sent", value.sent);
    field("landed", value.landed);
    field("proof", value.proof);
    field("provenMBps", value.provenMBps);
    field("expectedMBps", value.expectedMBps);
    field("measuredMBps", value.measuredMBps);
    field("flatSince", value.flatSince);
    field("flatIntervals", value.flatIntervals);
  } else if constexpr (std::same_as<Plain, DemandSlice>) {
    field("start", value.start);
    field("intervals", value.intervals);
    field("meanMBps", value.meanMBps);
    field("peakMBps", value.peakMBps);
    field("worth", value.worth);
  } else if constexpr (std::same_as<Plain, TierState>) {
    field("target", value.target);
    field("step", value.step);
    field("change", value.change);
    field("lastChange", value.lastChange);
    field("changedAt", value.changedAt);
    field("noClimbUntil", value.noClimbUntil);
    field("failedSteps", value.failedSteps);
    field("failure", value.failure);
    field("shortSince", value.shortSince);
    field("sampledAt", value.sampledAt);
    field("demand", value.demand);
  } else {
    field("enforcing", value.enforcing);
    field("revision", value.revision);
    field("waits", value.waits);
    field("lastRelease", value.lastRelease);
    field("lastReleaseOnTier", value.lastReleaseOnTier);
    field("lastReleaseByShare", value.lastReleaseByShare);
    field("pools", value.pools);
    field("unneededSince", value.unneededSince);
    field("retirements", value.retirements);
    field("replacements", value.replacements);
    field("learnedMBps", value.learnedMBps);
    field("estimates", value.estimates);
  }
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept Vector = requires(T value) { value.emplace_back(); };

/// Small enough that sums of them do not overflow.
std::int64_t wholeNumber(double number) {
  return static_cast<std::int64_t>(std::clamp(number, -0x1p53, 0x1p53));
}

Json encodeShape(const model::NodeShape& shape) {
  const model::Resources& offered = shape.allocatable;
  Json json{{"allocatable", {{"cpu", offered.cpus}, {"memory", offered.memoryBytes}}}};
  for (const auto& each : offered.others) json["allocatable"][each.name] = each.amount;
  for (const auto& [key, value] : shape.labels.pairs()) json["labels"][key] = value;
  for (const model::Taint& taint : shape.taints) {
    json["taints"].push_back(
        {{"key", taint.key}, {"value", taint.value}, {"effect", spell(taint.effect)}});
  }
  return json;
}

/// As one line of numbers, since there are many and nobody reads them.
std::string encodeSlices(const std::vector<Slice>& slices) {
  std::string text;
  for (const auto& [start, held, productive, lostToTier] : slices) {
    text += fmt::format("{}{} {:.7g} {:.7g} {:.7g}", text.empty() ? "" : " ",
                        start.time_since_epoch().count(), held, productive, lostToTier);
  }
  return text;
}

std::vector<Slice> decodeSlices(const std::string& text) {
  std::vector<Slice> slices;
  std::istringstream numbers(text);
  double start = 0;
  for (Slice each; numbers >> start >> each.held >> each.productive >> each.lostToTier;) {
    each.start = model::Time(model::Duration(wholeNumber(start)));
    slices.push_back(each);
  }
  return slices;
}

template <typename T>
Json encode(const T& value) {
  Json json;
  if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    json = value;
  } else if constexpr (std::is_enum_v<T>) {
    json = spell(value);
  } else if constexpr (std::same_as<T, model::Time>) {
    json = kube::formatMicroTime(value);
  } else if constexpr (std::same_as<T, model::NodeShape>) {
    json = encodeShape(value);
  } else if constexpr (std::same_as<T, model::Duration>) {
    json = value.count();
  } else if constexpr (std::same_as<T, std::vector<Slice>>) {
    json = encodeSlices(value);
  } else if constexpr (Optional<T> || std::same_as<T, model::Shared<Checkpoint>>) {
    json = encode(*value);
  } else if constexpr (Map<T>) {
    for (const auto& [key, each] : value) json[key] = encode(each);
  } else if constexpr (Vector<T>) {
    for (const auto& each : value) json.push_back(encode(each));
  } else {
    json = Json::object();
    eachField(value, [&]<typename Field>(const char* name, const Field& field) {
      if (field != Field{}) json[name] = encode(field);
    });
  }
  return json;
}

template <typename T>
void decode(json::View json, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = json.flag();
  } else if constexpr (std::same_as<T, int>) {
    value = json.integer();
  } else if constexpr (std::same_as<T, double>) {
    value = json.number().value_or(0);
  } else if constexpr (std::same_as<T, std::int64_t> || std::same_as<T, model::Duration>) {
    value = T(wholeNumber(json.number().value_or(0)));
  } else if constexpr (std::same_as<T, std::string>) {
    value = json.string();
  } else if constexpr (std::is_enum_v<T>) {
    value = parseEnum<T>(json.text()).value_or(T{});
  } else if constexpr (std::same_as<T, model::Time>) {
    value = decodeTime(json).value_or(model::Time{});
  } else if constexpr (std::same_as<T, model::NodeShape>) {
    value = decodeNodeShape(json);
  } else if constexpr (std::same_as<T, std::vector<Slice>>) {
    value = decodeSlices(json.string());
  } else if constexpr (std::same_as<T, model::Shared<Checkpoint>>) {
    auto checkpoint = std::make_shared<Checkpoint>();
    decode(json, *checkpoint);
    if (json) value = std::move(checkpoint);
  } else if constexpr (Optional<T>) {
    if (json) decode(json, value.emplace());
  } else if constexpr (Map<T>) {
    for (const auto& [key, each] : json.fields()) decode(each, value[std::string(key)]);
  } else if constexpr (Vector<T>) {
    for (const auto each : json.items()) decode(each, value.emplace_back());
  } else {
    eachField(value, [&](const char* name, auto& field) { decode(json[name], field); });
  }
}

}  // namespace

Json encodeState(PersistedState state) {
  if (std::ssize(state.waits) > maxWaits) {
    std::vector<std::tuple<bool, bool, model::Time, std::string>> ranked;
    for (const auto& [key, wait] : state.waits) {
      ranked.emplace_back(wait.pods == 0, !wait.held && wait.granted.empty(), wait.since, key);
    }
    std::ranges::sort(ranked);
    for (auto each = ranked.begin() + maxWaits; each != ranked.end(); ++each) {
      state.waits.erase(std::get<std::string>(*each));
    }
  }
  return encode(state);
}

PersistedState decodeState(json::View state) {
  PersistedState decoded;
  decode(state, decoded);
  return decoded;
}

Json encodeTierState(const TierState& state) { return encode(state); }

TierState decodeTierState(json::View state) {
  TierState decoded;
  decode(state, decoded);
  // Whoever edited the status may have dropped the time, which a change that has ended must have.
  if (decoded.lastChange && !decoded.lastChange->landed) decoded.lastChange.reset();
  return decoded;
}

}  // namespace goodput::api
