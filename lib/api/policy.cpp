#include "api/policy.h"

#include <fmt/core.h>

#include "api/fields.h"
#include "api/node_job.h"
#include "api/spelling.h"
#include "base/text.h"
#include "model/checks/names.h"
#include "model/checks/table.h"
#include "model/economics/split.h"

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
          .after = problems.duration(view["for"], field + ".for", DurationForm::Plain),
          .clearAfter =
              problems.duration(view["clearAfter"], field + ".clearAfter", DurationForm::Plain)};
}

model::Rule decodeBuiltInRule(json::View view, const std::string& field, Problems& problems) {
  model::Rule rule = decodeRule(view, view["check"].string(), field, problems);
  rule.ignoreDevices = view["ignoreDevices"].strings();
  const model::Check* check = model::builtInCheck(rule.check);
  const bool taints = rule.effect && rule.effect != model::Effect::None;
  if (taints && check && check->scope != model::Scope::Node) {
    problems.add(field, "this check reports load, not a fault of the node, so it cannot taint");
  }
  return rule;
}

model::CustomRule::Metric decodeMetric(json::View view, const std::string& field,
                                       Problems& problems) {
  if (!view["above"] && !view["below"]) problems.add(field, "needs above or below");
  return {view["name"].string(), decodeLabels(view["labels"]), view["rate"].flag(),
          view["above"].number(), view["below"].number()};
}

model::CustomRule::Condition decodeNodeCondition(json::View view, const std::string& field,
                                                 Problems& problems) {
  if (view["type"].text().starts_with("Goodput")) {
    problems.add(field, "must not be one of Goodput's own conditions");
  }
  return {view["type"].string(), view["status"].string("True")};
}

model::CustomRule decodeCustomRule(json::View view, const std::string& field, Problems& problems) {
  const auto metric = view["metric"];
  const auto condition = view["nodeCondition"];
  if (!metric == !condition) problems.add(field, "needs exactly one of metric and nodeCondition");
  model::Rule rule = decodeRule(view, view["name"].string(), field, problems);
  if (metric) return {std::move(rule), decodeMetric(metric, field + ".metric", problems)};
  return {std::move(rule), decodeNodeCondition(condition, field + ".nodeCondition", problems)};
}

std::string customRuleField(std::size_t index) {
  return fmt::format("spec.customRules[{}]", index);
}

model::Policy readPolicy(json::View object, Problems& problems) {
  const auto spec = object["spec"];
  model::Policy policy{
      .meta = decodeMeta(object),
      .nodeSelector = problems.nodeSelector(spec),
      .mode = parseEnum<model::Mode>(spec["mode"].text()).value_or(model::Mode::Observe),
      .budget = decodeBudget(spec["budget"], problems),
      .evacuate =
          parseEnum<model::Evacuation>(spec["evacuate"].text()).value_or(model::Evacuation::Never)};
  for (const auto rule : spec["rules"].items()) {
    const auto field = fmt::format("spec.rules[{}]", policy.rules.size());
    policy.rules.push_back(decodeBuiltInRule(rule, field, problems));
  }
  for (const auto rule : spec["customRules"].items()) {
    const auto field = customRuleField(policy.customRules.size());
    policy.customRules.push_back(decodeCustomRule(rule, field, problems));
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

}  // namespace

model::Policy decodePolicy(json::View object) {
  Problems problems;
  return readPolicy(object, problems);
}

std::vector<Problem> problemsOfNewPolicy(json::View object) {
  Problems problems;
  const model::Policy policy = readPolicy(object, problems);
  for (std::size_t i = 0; i < policy.customRules.size(); ++i) {
    const std::string& name = policy.customRules[i].rule.check;
    if (model::isReservedName(name) || name == model::unexplained) {
      problems.add(customRuleField(i), "the name belongs to a built-in check");
    }
  }
  return problems.each();
}

}  // namespace goodput::api
