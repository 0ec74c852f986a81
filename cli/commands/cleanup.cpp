#include "api/cleanup.h"

#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/session.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

struct CleanupOptions {
  bool dryRun = false;
  bool force = false;
};

void runCleanup(const CleanupOptions& options, const Globals& globals) {
  const bool dryRun = options.dryRun;
  if (!globals.ns.empty()) throw UsageError("--namespace: a clean-up covers the whole cluster");
  Session session(globals);
  if (!dryRun && !options.force && session.operatorRuns().value_or(false)) {
    throw std::runtime_error(
        "an operator is running: this would release every held pod and end every snooze, and it "
        "would put its taints back. Stop it first, or pass --force");
  }
  const auto [cleaned, failures] = api::cleanUp(session.client(), dryRun);
  if (globals.wantsData()) {
    printData({{"dryRun", dryRun}, {"cleaned", cleaned}, {"failures", failures}}, globals);
  } else if (cleaned.empty() && failures.empty()) {
    print("Nothing of Goodput's is left on any node or pod.\n");
  } else {
    for (const std::string& line : cleaned) {
      print((dryRun ? "would clean " : "cleaned ") + printable(line) + '\n');
    }
  }
  for (const std::string& failure : failures) warn(failure);
  if (failures.empty()) return;
  throw std::runtime_error("the clean-up is not complete: " +
                           model::counted(std::ssize(failures), "failure"));
}

}  // namespace

Command cleanupCommand() {
  const auto options = std::make_shared<CleanupOptions>();
  return {"cleanup",
          "Remove every taint, condition, annotation and gate of Goodput's; needs no operator",
          {{"--dry-run", "", "Only list what would be removed", into(options->dryRun)},
           {"--force", "", "Go ahead although an operator is running", into(options->force)}},
          [options](const Globals& globals) { runCleanup(*options, globals); }};
}

}  // namespace goodput::cli
