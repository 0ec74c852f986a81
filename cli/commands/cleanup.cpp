#include "api/cleanup.h"

#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/session.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

void run(bool dryRun, const Globals& globals) {
  Session session(globals);
  if (session.operatorRuns().value_or(false)) {
    warn("an operator is running, and will put back what its policies call for");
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
  const auto dryRun = std::make_shared<bool>();
  return {"cleanup",
          "Remove every taint, condition, annotation and gate of Goodput's; needs no operator",
          {{"--dry-run", "", "Only list what would be removed", into(*dryRun)}},
          [dryRun](const Globals& globals) { run(*dryRun, globals); }};
}

}  // namespace goodput::cli
