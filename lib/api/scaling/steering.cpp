#include "api/scaling/steering.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>

#include "api/spelling.h"
#include "kube/quantity.h"
#include "model/names.h"

namespace goodput::api {

using model::scaling::Steering;
using Preference = Steering::Preference;

template <>
inline constexpr auto spellings<Preference> = words("None", "Preferred", "Avoided");

namespace {

/// Karpenter's bounds.
constexpr int leastWeight = 1;
constexpr int mostWeight = 100;

std::optional<double> amountOf(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? kube::parseQuantity(value.get<std::string>()) : std::nullopt;
}

/// A NodePool's `weight`, or else the limit of that name.
Json& fieldOf(Json& spec, const std::string& name) {
  return name == "weight" ? spec[name] : spec["limits"][name];
}

/// The fields that can be borrowed.
Json specOf(json::View nodePool) {
  return {{"weight", Json::parse(nodePool["spec"]["weight"].dump())},
          {"limits", Json::parse(nodePool["spec"]["limits"].dump())}};
}

/// As the annotation records them.
Json loansOf(json::View nodePool) {
  // Anyone who edits the NodePool can write the note, and copying JSON recurses.
  const auto isShallow = [](int depth, auto, auto&) { return depth <= 2; };
  const auto note = nodePool["metadata"]["annotations"][model::names::borrowed];
  return Json::parse(note.text("null"), isShallow, false);
}

/// Leaves out each loan whose field the owner has edited since.
Json standingLoans(Json spec, const Json& loans) {
  Json standing = Json::object();
  if (!loans.is_object()) return standing;
  for (const auto& [name, loan] : loans.items()) {
    if (!loan.contains("was") || !loan.contains("set")) continue;
    if (amountOf(fieldOf(spec, name)) == amountOf(loan.at("set"))) standing[name] = loan;
  }
  return standing;
}

Json ownersSpec(Json spec, const Json& loans) {
  const Json standing = standingLoans(spec, loans);
  for (const auto& [name, loan] : standing.items()) fieldOf(spec, name) = loan.at("was");
  return spec;
}

/// Changes the owner's spec, and returns what it borrowed for that.
Json borrow(Json& spec, const Steering& steering) {
  Json loans;
  const auto set = [&](const std::string& name, const Json& value) {
    loans[name] = {{"was", fieldOf(spec, name)}, {"set", value}};
    fieldOf(spec, name) = value;
  };
  for (const auto& [name, most] : steering.limits) {
    const auto own = amountOf(fieldOf(spec, name));
    if (!own || *own > most) set(name, std::to_string(most));
  }
  const double weight = amountOf(spec["weight"]).value_or(0);
  if (steering.preference == Preference::Preferred && weight < mostWeight) {
    set("weight", mostWeight);
  } else if (steering.preference == Preference::Avoided && weight > leastWeight) {
    set("weight", leastWeight);
  }
  return loans;
}

/// As the API server would store it.
Json withoutNulls(const Json& spec) {
  Json stored = Json::object();
  stored.merge_patch(spec);
  if (stored["limits"].empty()) stored.erase("limits");
  return stored;
}

}  // namespace

Json encodeSteering(const Steering& steering) {
  Json json{{"pool", steering.pool},
            {"wantedNodes", steering.wantedNodes},
            {"preference", spell(steering.preference)}};
  if (!steering.nodePool.empty()) json["nodePool"] = steering.nodePool;
  if (!steering.nodeGroup.empty()) json["nodeGroup"] = steering.nodeGroup;
  for (const auto& [name, most] : steering.limits) json["limits"][name] = most;
  return json;
}

std::vector<Steering> decodeSteerings(json::View autoscaler) {
  std::vector<Steering> steerings;
  if (autoscaler["spec"]["mode"].text() != spell(model::Mode::Enforce)) return steerings;
  for (const auto entry : autoscaler["status"]["steering"].items()) {
    Steering& steering = steerings.emplace_back(
        Steering{.pool = entry["pool"].string(),
                 .nodePool = entry["nodePool"].string(),
                 .nodeGroup = entry["nodeGroup"].string(),
                 .wantedNodes = entry["wantedNodes"].integer(),
                 .preference =
                     parseEnum<Preference>(entry["preference"].text()).value_or(Preference::None)});
    for (const auto& [name, most] : entry["limits"].fields()) {
      steering.limits.emplace(name, most.integer());
    }
  }
  return steerings;
}

Json nodePoolPatch(json::View nodePool, const Steering& steering) {
  const auto metadata = nodePool["metadata"];
  const Json loans = loansOf(nodePool);
  const Json present = specOf(nodePool);

  Json spec = ownersSpec(present, loans);
  const Json borrowed = borrow(spec, steering);
  if (borrowed == loans && withoutNulls(spec) == withoutNulls(present)) return nullptr;
  if (!withoutNulls(spec).contains("limits")) spec["limits"] = nullptr;
  const Json newNote = borrowed.is_null() ? Json() : Json(borrowed.dump());
  return {{"metadata",
           {{"resourceVersion", metadata["resourceVersion"].text()},
            {"annotations", {{model::names::borrowed, newNote}}}}},
          {"spec", spec}};
}

Steering withinLoans(json::View nodePool, Steering steering) {
  const Json loans = standingLoans(specOf(nodePool), loansOf(nodePool));
  const auto lentAt = [&](const std::string& name) {
    return loans.contains(name) ? amountOf(loans.at(name).at("set")) : std::nullopt;
  };
  std::erase_if(steering.limits, [&](const auto& limit) { return !lentAt(limit.first); });
  for (auto& [name, most] : steering.limits) {
    most = static_cast<int>(std::clamp<double>(*lentAt(name), most, INT_MAX));
  }
  const int weight = steering.preference == Preference::Preferred ? mostWeight : leastWeight;
  if (lentAt("weight") != weight) steering.preference = Preference::None;
  return steering;
}

}  // namespace goodput::api
