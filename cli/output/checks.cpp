#include "cli/output/checks.h"

#include <fmt/format.h>

#include "api/fields.h"
#include "api/spelling.h"
#include "cli/output/figures.h"
#include "model/checks/table.h"

namespace goodput::cli {
namespace {

std::string describeRule(json::View check, const model::Policy* policy) {
  if (check["scope"].text() == "Shared") return "Never taints: other nodes share the trouble.";
  if (check["scope"].text() == "Workload") return "Never taints: it follows the workload.";
  const auto name = check["name"].text();
  const model::EffectiveRule rule = model::effectiveRuleOf(policy, name);
  const auto source = model::ruleFor(policy, name) ? "policy " + policy->meta.name : "the default";
  if (rule.effect == model::Effect::None) return fmt::format("No taint ({}).", source);
  return fmt::format("{} {}, until healthy for {} ({}).", api::spell(rule.effect),
                     rule.after.count() == 0 ? "at once" : "after " + span(rule.after),
                     span(rule.clearAfter), source);
}

}  // namespace

Tone toneOf(std::string_view state) {
  return state == "Healthy" ? Tone::Good : state == "Faulty" ? Tone::Bad : Tone::Warning;
}

void printChecks(json::View status, const model::Policy* policy, model::Time now) {
  std::vector<std::string> healthy;
  for (const auto check : status["checks"].items()) {
    const auto state = check["state"].text();
    if (state == "Healthy" && !check["evidence"]) {
      healthy.push_back(check["name"].string());
      continue;
    }
    printHeading(fmt::format("{} is {}: {}", check["name"].text(), state, check["reason"].text()));
    printField("Evidence", check["evidence"].text());
    // A healthy check with evidence is a note, such as a controller's bad battery.
    if (state == "Healthy") continue;
    const auto since = api::decodeTime(check["since"]);
    if (since && now - *since >= std::chrono::seconds(1)) printField("Began", relative(since, now));
    printField("Should end", relative(api::decodeTime(check["expectedEnd"]), now));
    printField("Rule", describeRule(check, policy));
    printField("Next step", check["nextStep"].text());
  }
  if (healthy.empty()) return;
  printHeading("Healthy checks");
  printWrapped("  ", fmt::to_string(fmt::join(healthy, ", ")));
}

}  // namespace goodput::cli
