#include "api/conditions.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "kube/time.h"
#include "model/text.h"

namespace goodput::api {
namespace {

const char* spellStatus(std::optional<bool> status) {
  if (!status) return "Unknown";
  return *status ? "True" : "False";
}

Json transitionTime(const Condition& condition, const Json& previous, model::Time now) {
  if (!condition.since && previous.contains("conditions")) {
    for (const Json& each : previous.at("conditions")) {
      if (each.at("type") == condition.type && each.at("status") == spellStatus(condition.status)) {
        return each.at("lastTransitionTime");
      }
    }
  }
  return kube::formatTime(condition.since.value_or(now));
}

}  // namespace

Condition conflictCondition(const model::Conflict* conflict, std::string_view kind) {
  if (!conflict) return {"Conflict", false, "NoOverlap", ""};
  return {"Conflict", true, "OlderResourceWins",
          fmt::format("The older {} {} has {} that this one selects: {}.", kind, conflict->winner,
                      model::counted(std::ssize(conflict->nodes), "node"),
                      model::listSome(conflict->nodes))};
}

void addConditions(Json& status, const std::vector<Condition>& conditions, std::int64_t generation,
                   const Json& previous, model::Time now) {
  status["observedGeneration"] = generation;
  for (const Condition& condition : conditions) {
    status["conditions"].push_back(
        {{"type", condition.type},
         {"status", spellStatus(condition.status)},
         {"reason", condition.reason},
         {"message", condition.message},
         {"observedGeneration", generation},
         {"lastTransitionTime", transitionTime(condition, previous, now)}});
  }
}

}  // namespace goodput::api
