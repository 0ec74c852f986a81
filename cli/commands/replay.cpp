#include <nlohmann/json.hpp>

#include "api/economics.h"
#include "api/spelling.h"
#include "cli/commands/commands.h"
#include "cli/output/data.h"
#include "cli/replay/request.h"
#include "cli/replay/summary.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

Json encodeIncident(const Incident& incident, bool priced) {
  Json json{{"node", incident.node},
            {"policy", incident.policy},
            {"check", incident.check},
            {"reason", incident.reason},
            {"evidence", incident.evidence},
            {"effect", api::spell(incident.effect)},
            {"faultBegan", kube::formatTime(incident.faultBegan)},
            {"lostGPUHours", api::rounded(incident.lost.gpus, 3)}};
  if (incident.taintedAt) json["taintedAt"] = kube::formatTime(*incident.taintedAt);
  if (incident.endedAt) json["endedAt"] = kube::formatTime(*incident.endedAt);
  if (priced) json["cost"] = api::rounded(incident.lost.cost, 2);
  return json;
}

Json encode(const Replay& replay) {
  const Timeline& timeline = replay.timeline;
  Json json{{"nodes", timeline.nodeCount()},
            {"step", model::formatDuration(replay.step)},
            {"taints", replay.taints},
            {"heldByBudget", replay.heldByBudget},
            {"incidents", Json::array()},
            {"totals", api::encodeTotals({timeline.from, timeline.to, replay.totals}, false)},
            {"notes", replay.notes}};
  for (const Incident& incident : replay.incidents) {
    json["incidents"].push_back(encodeIncident(incident, replay.priced()));
  }
  return json;
}

void runReplay(const ReplayRequest& request, const Globals& globals) {
  const Replay result = replay(request, globals);
  if (globals.wantsData()) {
    printData(encode(result), globals);
    return;
  }
  printHeading(describeRange(result));
  printParagraph(describeOutcome(result));
  for (const Table& table : {incidentTable(result), totalsTable(result)}) {
    if (table.rows.empty()) continue;
    print("\n");
    table.print(globals.wide());
  }
  printHeading("Notes");
  for (const std::string& note : result.notes) printWrapped("- ", note);
}

}  // namespace

Command replayCommand() {
  const auto request = std::make_shared<ReplayRequest>();
  return {"replay",
          "What a policy would have tainted, when, and what those faults cost, from Prometheus",
          request->flags(), [request](const Globals& globals) { runReplay(*request, globals); }};
}

}  // namespace goodput::cli
