#include "api/scaling/state.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <concepts>

#include "api/scaling/spec.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {

using namespace model::scaling;

template <>
inline constexpr auto spellings<CostHold> = words("", "AboveCeiling", "StorageBound");
template <>
inline constexpr auto spellings<Exemption> =
    words("", "Priority", "GangStarted", "HoldExpired", "StandIn");
template <>
inline constexpr auto spellings<BackOff::Kind> =
    words("", "Late", "MachineFailed", "Refused", "SetBack");
template <>
inline constexpr auto spellings<Retirement::Reason> =
    words("Unneeded", "Faulty", "GangIncomplete", "ProvisioningFailed");

namespace {

constexpr std::ptrdiff_t maxWaits = 1000;

/// Names each field once, for both directions.
template <typename T, typename Visit>
void eachField(T& value, Visit field) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Wait>) {
    field("since", value.since);
    field("heldFor", value.heldFor);
    field("pods", value.pods);
    field("changed", value.changed);
    field("granted", value.granted);
    field("boughtIn", value.boughtIn);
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
    field("lastResize", value.lastResize);
    field("lateNodes", value.lateNodes);
    field("failedMachines", value.failedMachines);
    field("timeoutsWithoutGpus", value.timeoutsWithoutGpus);
  } else if constexpr (std::same_as<Plain, Retirement>) {
    field("reason", value.reason);
    field("since", value.since);
    field("tainted", value.tainted);
  } else if constexpr (std::same_as<Plain, model::Replacement>) {
    field("at", value.at);
    field("policy", value.policy);
    field("domain", value.domain);
  } else {
    field("enforcing", value.enforcing);
    field("revision", value.revision);
    field("waits", value.waits);
    field("lastRelease", value.lastRelease);
    field("pools", value.pools);
    field("unneededSince", value.unneededSince);
    field("retirements", value.retirements);
    field("replacements", value.replacements);
    field("learnedMBps", value.learnedMBps);
  }
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept Vector = requires(T value) { value.emplace_back(); };

Json encodeShape(const model::NodeShape& shape) {
  const model::Resources& offered = shape.allocatable;
  Json json{{"allocatable", {{"cpu", offered.cpus}, {"memory", offered.memoryBytes}}}};
  for (const auto& [name, amount] : offered.others) json["allocatable"][name] = amount;
  for (const auto& [key, value] : shape.labels.pairs()) json["labels"][key] = value;
  for (const model::Taint& taint : shape.taints) {
    json["taints"].push_back(
        {{"key", taint.key}, {"value", taint.value}, {"effect", spell(taint.effect)}});
  }
  return json;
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
  } else if constexpr (Optional<T>) {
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
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = static_cast<T>(std::clamp(json.number().value_or(0), -0x1p53, 0x1p53));
  } else if constexpr (std::same_as<T, std::string>) {
    value = json.string();
  } else if constexpr (std::is_enum_v<T>) {
    value = parseEnum<T>(json.text()).value_or(T{});
  } else if constexpr (std::same_as<T, model::Time>) {
    value = decodeTime(json).value_or(model::Time{});
  } else if constexpr (std::same_as<T, model::NodeShape>) {
    value = decodeNodeShape(json);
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
  std::erase_if(state.waits, [](const auto& each) {
    const Wait& wait = each.second;
    return wait.heldFor == CostHold::None && wait.granted.empty() && wait.boughtIn.empty() &&
           wait.exemption == Exemption::None;
  });
  if (std::ssize(state.waits) > maxWaits) {
    std::vector<std::pair<model::Time, std::string>> byAge;
    for (const auto& [key, wait] : state.waits) byAge.emplace_back(wait.since, key);
    std::ranges::sort(byAge);
    for (auto each = byAge.begin() + maxWaits; each != byAge.end(); ++each) {
      state.waits.erase(each->second);
    }
  }
  return encode(state);
}

PersistedState decodeState(json::View state) {
  PersistedState decoded;
  decode(state, decoded);
  return decoded;
}

}  // namespace goodput::api
