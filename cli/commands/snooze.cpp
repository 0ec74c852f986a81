#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/session.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"
#include "kube/time.h"
#include "model/names.h"

namespace goodput::cli {
namespace {

struct SnoozeOptions {
  std::vector<std::string> nodes;
  std::optional<model::Duration> length;
  std::optional<model::Time> until;
  bool cancel = false;
};

/// Null to cancel.
Json endOf(const SnoozeOptions& options) {
  if (int{options.length.has_value()} + int{options.until.has_value()} + int{options.cancel} > 1) {
    throw UsageError("give only one of --for, --until and --cancel");
  }
  if (options.cancel) return nullptr;
  const model::Time now = kube::wallClock();
  const model::Time end =
      options.until.value_or(now + options.length.value_or(std::chrono::hours(1)));
  if (end <= now) throw UsageError("--until: that time has passed");
  return kube::formatTime(std::chrono::ceil<std::chrono::seconds>(end));
}

void runSnooze(const SnoozeOptions& options, const Globals& globals) {
  const Json end = endOf(options);
  Session session(globals);
  // All are looked up first, so that a misspelt name changes nothing.
  Objects nodes;
  for (const std::string& word : options.nodes) {
    const std::string name = word.starts_with("node/") ? word.substr(5) : word;
    if (name.empty()) throw UsageError("a node's name is empty");
    nodes.push_back(session.get(api::nodes, name));
  }
  Json done{{"nodes", Json::array()}, {"snoozeUntil", end}};
  Json patch;
  patch["metadata"]["annotations"][model::names::snoozeUntil] = end;
  for (const auto& node : nodes) {
    session.client().patch(api::nodes.path({}, nameOf(node)), kube::PatchType::Merge, patch);
    done["nodes"].push_back(nameOf(node));
    if (globals.wantsData()) continue;
    const bool was = bool(node["metadata"]["annotations"][model::names::snoozeUntil]);
    const char* cancelled = was ? "is no longer snoozed" : "was not snoozed";
    print(fmt::format("node/{} {}\n", nameOf(node),
                      end.is_null() ? cancelled : "snoozed until " + end.get<std::string>()));
  }
  if (globals.wantsData()) printData(done, globals);
}

}  // namespace

Command snoozeCommand() {
  const auto options = std::make_shared<SnoozeOptions>();
  return {"snooze",
          "Lift a node's taint and keep it off for a while",
          {{"NODE", "NAME", "The nodes", into(options->nodes), Flag::Count::AtLeastOne},
           {"--for", "DURATION", "How long (default 1h)", into(options->length)},
           {"--until", "TIME", "An RFC 3339 time, in place of --for", into(options->until)},
           {"--cancel", "", "End the snooze now", into(options->cancel)}},
          [options](const Globals& globals) { runSnooze(*options, globals); }};
}

}  // namespace goodput::cli
