#include "api/pause.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/pauses.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

constexpr auto pauseName = "fleet";
/// As in the CRD.
constexpr std::size_t longestReason = 256;

struct PauseOptions {
  std::optional<model::Duration> length;
  std::string reason;
  bool untaint = false;
  bool release = false;
};

void refuseNamespace(const Globals& globals) {
  if (!globals.ns.empty()) throw UsageError("--namespace: a pause covers the whole cluster");
}

/// Where Pauses are unknown, the operator is too old to heed one.
Objects allPauses(Session& session) {
  try {
    return session.list(api::pauses);
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound() || !session.tryList(api::policies)) throw;
    throw std::runtime_error(
        "this cluster's Goodput is too old to be paused: it has no pauses.goodput.dev. Upgrade it, "
        "or scale its Deployment to 0");
  }
}

/// Someone else may have deleted it first.
void remove(Session& session, const model::Pause& pause) {
  try {
    session.client().remove(api::pauses.pathOf(pause.meta), pause.meta.uid);
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound()) throw;
  }
}

Json manifestOf(const PauseOptions& options, const std::string& reason, model::Time now) {
  Json spec{{"reason", reason}, {"untaint", options.untaint}, {"release", options.release}};
  if (options.length) {
    spec["until"] =
        kube::formatTime(std::chrono::ceil<std::chrono::seconds>(now + *options.length));
  }
  return {{"apiVersion", api::pauses.apiVersion()},
          {"kind", api::pauses.name},
          {"metadata", {{"name", pauseName}}},
          {"spec", spec}};
}

void store(Session& session, const PauseOptions& options, model::Time now) {
  for (const auto& object : allPauses(session)) {
    const model::Pause old = api::decodePause(object.root());
    if (old.meta.name != pauseName) continue;
    // A Pause's age is how long Goodput has been paused, so one that has run out is not reused.
    if (old.until && *old.until <= now) {
      remove(session, old);
      break;
    }
    // It is changed in place: Goodput would act in a gap between two Pauses.
    Json manifest = manifestOf(options, options.reason.empty() ? old.reason : options.reason, now);
    manifest["spec"].emplace("until", nullptr);
    session.client().patch(api::pauses.pathOf(old.meta), kube::PatchType::Merge, manifest);
    return;
  }
  session.client().create(api::pauses.path(), manifestOf(options, options.reason, now));
}

void runPause(const PauseOptions& options, const Globals& globals) {
  refuseNamespace(globals);
  if (columnsOf(options.reason) > longestReason) {
    throw UsageError(fmt::format("--reason: give at most {} characters", longestReason));
  }
  Session session(globals);
  const model::Time now = kube::wallClock();
  store(session, options, now);
  if (!session.operatorRuns().value_or(true)) {
    warn("no operator is running; one that starts will be paused");
  }
  const auto pauses = pausesInForce(session, now);
  if (globals.wantsData()) return printData(encodePauses(pauses), globals);
  for (const auto& pause : pauses) printParagraph(describe(*pause, now));
  printParagraph("To end it: kubectl goodput resume");
}

void runResume(const Globals& globals) {
  refuseNamespace(globals);
  Session session(globals);
  const bool wasPaused = !pausesInForce(session, kube::wallClock()).empty();
  Json done{{"paused", false}, {"deleted", Json::array()}};
  for (const auto& object : allPauses(session)) {
    remove(session, api::decodePause(object.root()));
    done["deleted"].push_back(nameOf(object));
    if (!globals.wantsData()) print(fmt::format("pause/{} deleted\n", nameOf(object)));
  }
  if (globals.wantsData()) return printData(done, globals);
  printParagraph(wasPaused ? "Goodput is no longer paused." : "Goodput was not paused.");
}

}  // namespace

Command pauseCommand() {
  const auto options = std::make_shared<PauseOptions>();
  return {"pause",
          "Stop every new taint, eviction, resize and hold; reports go on",
          {{"--for", "DURATION", "How long (default: until resume)", into(options->length)},
           {"--reason", "TEXT", "For whoever finds Goodput paused", into(options->reason)},
           {"--untaint", "", "Also lift the health taints that stand", into(options->untaint)},
           {"--release", "", "Also let the held workloads through", into(options->release)}},
          [options](const Globals& globals) { runPause(*options, globals); }};
}

Command resumeCommand() { return {"resume", "End every pause", {}, runResume}; }

}  // namespace goodput::cli
