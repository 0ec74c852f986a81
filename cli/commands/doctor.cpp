#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/live/checkup.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

Json encode(const std::vector<Gap>& gaps) {
  Json findings = Json::array();
  for (const auto& [problem, area, what, nodes, fix] : gaps) {
    findings.push_back({{"severity", problem ? "Problem" : "Suggestion"},
                        {"area", area},
                        {"message", what},
                        {"nodes", nodes},
                        {"fix", fix}});
  }
  return {{"findings", findings}};
}

void printGap(const Gap& gap, bool wide) {
  print("\n");
  printWrapped(gap.problem ? "Problem       " : "Suggestion    ", gap.what,
               gap.problem ? Tone::Bad : Tone::Warning);
  printField("Nodes",
             wide ? fmt::to_string(fmt::join(gap.nodes, ", ")) : model::listSome(gap.nodes));
  printField("Fix", gap.fix);
}

void runDoctor(const Globals& globals) {
  Session session(globals);
  const auto gaps = checkUp(session);
  if (globals.wantsData()) {
    printData(encode(gaps), globals);
    return;
  }
  const auto problems = std::ranges::count(gaps, true, &Gap::problem);
  printHeading(model::counted(problems, "problem") + ", " +
               model::counted(std::ssize(gaps) - problems, "suggestion"));
  for (const Gap& gap : gaps) printGap(gap, globals.wide());
}

}  // namespace

Command doctorCommand() {
  return {"doctor",
          "Which signals, prices and permissions are missing, and the setting for each",
          {},
          runDoctor};
}

}  // namespace goodput::cli
