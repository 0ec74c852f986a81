#include "api/policy.h"

#include <fmt/core.h>

#include "api/fields.h"
#include "api/node_job.h"
#include "api/spelling.h"
#include "base/text.h"
#include "model/checks/names.h"

namespace goodput::api {
namespace {

model::Quota decodeQuota(json::View value, std::string_view field, Problems& problems) {
  std::string_view text = value.text();
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  const auto amount = value.number() ? value.number() : base::parseNumber(text);
  if (amount >= 0 && amount <= (percent ? 100 : 1e9)) return {*amount, percent};
  problems.add(field, value.dump() + " is not a count or a percentage");
  return {};
}

model::TaintBudget decodeBudget(json::View view, Problems& problems) {
  model::TaintBudget budget;
  if (view["maxTainted"]) {
    budget.maxTainted = decodeQuota(view["maxTainted"], "spec.budget.maxTainted", problems);
  }
  budget.maxNewPerMinute = view["maxNewPerMinute"].integer(budget.maxNewPerMinute);
  if (const auto domain = view["perDomain"]) {
    budget.perDomain = {
        domain["topologyKey"].string(),
        decodeQuota(domain["maxTainted"], "spec.budget.perDomain.maxTainted", problems)};
  }
  return budget;
}

model::Rule decodeRule(json::View view, std::string check, const std::string& field,
                       Problems& problems) {
  return {.check = std::move(check),
          .effect = parseEnum<model::Effect>(view["effect"].text()),
          .after = problems.duration(view["for"], field + ".for"),
          .clearAfter = problems.duration(view["clearAfter"], field + ".clearAfter")};
}

decltype(model::CustomRule::signal) decodeSignal(json::View rule) {
  if (const auto metric = rule["metric"]) {
    return model::CustomRule::Metric{metric["name"].string(), decodeLabels(metric["labels"]),
                                     metric["rate"].flag(), metric["above"].number(),
                                     metric["below"].number()};
  }
  const auto condition = rule["nodeCondition"];
  return model::CustomRule::Condition{condition["type"].string(),
                                      condition["status"].string("True")};
}

}  // namespace

model::Policy decodePolicy(json::View object) {
  const auto spec = object["spec"];
  Problems problems;
  model::Policy policy{
      .meta = decodeMeta(object),
      .nodeSelector = problems.nodeSelector(spec),
      .mode = parseEnum<model::Mode>(spec["mode"].text()).value_or(model::Mode::Observe),
      .budget = decodeBudget(spec["budget"], problems),
      .evacuate =
          parseEnum<model::Evacuation>(spec["evacuate"].text()).value_or(model::Evacuation::Never)};
  for (const auto rule : spec["rules"].items()) {
    const auto field = fmt::format("spec.rules[{}]", policy.rules.size());
    policy.rules.push_back(decodeRule(rule, rule["check"].string(), field, problems));
    policy.rules.back().ignoreDevices = rule["ignoreDevices"].strings();
  }
  for (const auto rule : spec["customRules"].items()) {
    const auto field = fmt::format("spec.customRules[{}]", policy.customRules.size());
    policy.customRules.push_back(
        {decodeRule(rule, rule["name"].string(), field, problems), decodeSignal(rule)});
  }
  const auto test = spec["recoveryTest"];
  if (auto recipe =
          decodeJobRecipe(test, "spec.recoveryTest", model::JobRecipe{}.timeout, problems)) {
    const std::vector<std::string> thermal{std::string(model::checkNames::nvmeThermal),
                                           std::string(model::checkNames::gpuThermal)};
    policy.recoveryTest = {test["checks"] ? test["checks"].strings() : thermal, std::move(*recipe)};
  }
  policy.problem = problems.text();
  return policy;
}

}  // namespace goodput::api
