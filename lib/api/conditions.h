#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json/value.h"
#include "model/fleet.h"

namespace goodput::api {

/// A standard condition of one of our resources.
struct Condition {
  std::string type;
  /// Absent for Unknown.
  std::optional<bool> status;
  std::string reason;
  std::string message;
  /// When the status last changed, if the caller knows.
  std::optional<model::Time> since;
};

/// `conflict` is null where there is none. `kind` names the rival, as in "policy".
Condition conflictCondition(const model::Conflict* conflict, std::string_view kind);

/// Adds `conditions` and `observedGeneration` to a status. A condition with no time of its own
/// keeps the one it has in the `previous` status, unless it has changed since.
void addConditions(Json& status, const std::vector<Condition>& conditions, std::int64_t generation,
                   const Json& previous, model::Time now);

}  // namespace goodput::api
