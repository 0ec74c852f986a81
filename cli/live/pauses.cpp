#include "cli/live/pauses.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/pause.h"
#include "cli/output/figures.h"
#include "kube/time.h"
#include "model/pause.h"

namespace goodput::cli {

model::List<model::Pause> pausesInForce(Session& session, model::Time now) {
  model::List<model::Pause> pauses;
  for (const auto& object : session.tryList(api::pauses).value_or(Objects())) {
    const auto pause = std::make_shared<const model::Pause>(api::decodePause(object.root()));
    if (model::pauseAt({pause}, now)) pauses.push_back(pause);
  }
  return pauses;
}

std::string describe(const model::Pause& pause, model::Time now) {
  return fmt::format("{} The Pause {} began {}, and {}.{}{}", model::noticeOf(pause),
                     pause.meta.name, relative(std::min(pause.meta.created, now), now),
                     pause.until ? "ends " + relative(pause.until, now) : "has no end",
                     pause.untaint ? " It lifts the taints." : "",
                     pause.release ? " It lets held workloads through." : "");
}

Json encodePauses(const model::List<model::Pause>& pauses) {
  Json json{{"paused", !pauses.empty()}, {"pauses", Json::array()}};
  for (const auto& pause : pauses) {
    Json& each = json["pauses"].emplace_back(Json{{"name", pause->meta.name},
                                                  {"reason", pause->reason},
                                                  {"since", kube::formatTime(pause->meta.created)},
                                                  {"untaint", pause->untaint},
                                                  {"release", pause->release}});
    if (pause->until) each["until"] = kube::formatTime(*pause->until);
  }
  return json;
}

}  // namespace goodput::cli
