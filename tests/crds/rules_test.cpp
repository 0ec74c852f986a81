// The CRDs' x-kubernetes-validations against the decoders, for the kinds that files may hold.
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>
#include <string>
#include <vector>

#include "api/policy.h"
#include "cli/command.h"
#include "cli/input/manifests.h"
#include "cli/input/yaml.h"
#include "kube/api_error.h"
#include "model/checks/table.h"
#include "server.h"
#include "support/files.h"

namespace goodput::schema {
namespace {

using namespace ::testing;
using Values = std::vector<std::string>;

/// Inputs on both sides of one rule.
struct Case {
  /// Where the rule stands in the schema.
  std::string path;
  /// A spec in YAML, in which each value takes the place of the `@`.
  std::string spec;
  Values accepted;
  Values refused;
};

Case plainDuration(const std::string& path, const std::string& spec) {
  return {path,
          spec,
          {"'0'", "90s", "1h30m", ".5h", "250ms"},
          {"''", "'5'", "5 min", "1d", "1.s", "-0s", "5µs"}};
}

Case jobTimeout(const std::string& job) {
  return {
      "spec." + job + ".timeout",
      job + ": {timeout: @, jobTemplate: {spec: {template: {spec: {containers: [{name: a}]}}}}}",
      {"0s", "90s", "1.5h"},
      {"'0'", "500ms", "1d"}};
}

std::vector<Case> withSelectorCases(std::vector<Case> cases) {
  cases.push_back({"spec.nodeSelector",
                   "nodeSelector: {@}",
                   {"matchLabels: {a: b}", "matchExpressions: [{key: a, operator: Exists}]"},
                   {"", "matchLabels: {}, matchExpressions: []"}});
  cases.push_back(
      {"spec.nodeSelector.matchExpressions[]",
       "nodeSelector: {matchExpressions: [{key: a, operator: @}]}",
       {"In, values: [b]", "NotIn, values: [b]", "Exists", "DoesNotExist, values: []"},
       {"In", "NotIn, values: []", "Exists, values: [b]", "DoesNotExist, values: [b]"}});
  return cases;
}

/// These take their values from the table of checks, so a new check is covered unasked.
std::vector<Case> checkCases() {
  Case taints{"spec.rules[]", "rules: [{check: @}]", {"ColdCache", "ColdCache, effect: None"}};
  Case names{"spec.customRules[]",
             "customRules: [{name: @, nodeCondition: {type: A}}]",
             {"Mine"},
             {"Unexplained"}};
  for (const model::Check& check : model::builtInChecks()) {
    Values& side = check.scope == model::Scope::Node ? taints.accepted : taints.refused;
    side.push_back(std::string(check.name) + ", effect: PreferNoSchedule");
    (model::isReservedName(check.name) ? names.refused : names.accepted).emplace_back(check.name);
  }
  return {taints, names};
}

std::vector<Case> policyCases() {
  std::vector<Case> cases{
      plainDuration("spec.rules[].for", "rules: [{check: SlowDisk, for: @}]"),
      plainDuration("spec.rules[].clearAfter", "rules: [{check: SlowDisk, clearAfter: @}]"),
      plainDuration("spec.customRules[].for",
                    "customRules: [{name: A, nodeCondition: {type: A}, for: @}]"),
      plainDuration("spec.customRules[].clearAfter",
                    "customRules: [{name: A, nodeCondition: {type: A}, clearAfter: @}]"),
      jobTimeout("recoveryTest"),
      {"spec.customRules[]",
       "customRules: [{name: A, @}]",
       {"metric: {name: a, above: 0}", "nodeCondition: {type: A}"},
       {"effect: None", "metric: {name: a, above: 0}, nodeCondition: {type: A}"}},
      {"spec.customRules[].metric",
       "customRules: [{name: A, metric: {name: a, @}}]",
       {"above: 0", "below: 0", "above: 2, below: 1"},
       {"rate: true"}},
      {"spec.customRules[].nodeCondition",
       "customRules: [{name: A, nodeCondition: {type: @}}]",
       {"NotGoodput"},
       {"Goodput", "GoodputGpuThermal"}}};
  for (const Case& each : checkCases()) cases.push_back(each);
  return withSelectorCases(cases);
}

std::vector<Case> poolCases() {
  const std::string clusterApi = "clusterAPI: {namespace: a, name: a}";
  const std::string grpc = "externalGRPC: {address: 'a:1', nodeGroup: a}";
  const std::string autoscaler = "clusterAutoscaler: {nodeGroup: a}";
  const std::string karpenter = "karpenter: {nodePool: a}";
  const std::string scaling = "scaling: {maxNodes: 4, " + karpenter + ", ";
  return withSelectorCases(
      {{"spec.power",
        "power: {@}",
        {"", "waitingFraction: 0.7, workingFraction: 0.8"},
        {"waitingFraction: 0.6", "workingFraction: 0.22"}},
       jobTimeout("warmup"),
       {"spec.price",
        "price: {@}",
        {"nodeHourly: 1", "overrides: []", "importFrom: OpenCost"},
        {""}},
       {"spec.price.overrides[].nodeSelector.matchExpressions[]",
        "price: {overrides: [{nodeHourly: 1, nodeSelector: {matchExpressions: [{key: a, operator: "
        "@}]}}]}",
        {"In, values: [b]", "Exists"},
        {"In", "Exists, values: [b]"}},
       {"spec.scaling", scaling + "minNodes: @}", {"0", "4"}, {"5"}},
       {"spec.scaling", scaling + "committedNodes: @}", {"0", "4"}, {"5"}},
       {"spec.scaling",
        "scaling: {maxNodes: 4, @}",
        {"minNodes: 0", clusterApi, grpc, autoscaler, karpenter},
        {clusterApi + ", " + grpc, autoscaler + ", " + karpenter}},
       {"spec.scaling.provisionTimeout",
        scaling + "provisionTimeout: @}",
        {"1s", "1000ms", "1.m", "1000000µs"},
        {"'0'", "999ms", "-5m", "1d", "soon"}},
       plainDuration(
           "spec.scaling.externalGRPC.settleTime",
           "scaling: {maxNodes: 4, externalGRPC: {address: 'a:1', nodeGroup: a, settleTime: @}}")});
}

std::vector<Case> tierCases() {
  const std::string volume =
      "volumeAttributes: {claim: {namespace: a, name: a}, steps: [{className: a, sharedMBps: 1, "
      "hourly: 1}]}";
  const std::string replicas =
      "replicas: {scaleTargetRef: {apiVersion: a/v1, kind: A, namespace: a, name: a}, perReplica: "
      "{sharedMBps: 1, hourly: 1}, max: 4, ";
  const auto duration = [](const std::string& path, const std::string& spec) {
    return Case{path, spec, {"0s", "90s", "1.5h"}, {"'0'", "500ms", "1d"}};
  };
  std::vector<Case> cases{
      {"spec", "{preload: {}, @}", {"volumes: {storageClasses: [a]}"}, {"traffic: {}"}},
      {"spec.scaling",
       "scaling: {@}",
       {volume, replicas + "min: 1}"},
       {"", volume + ", " + replicas + "min: 1}"}},
      {"spec.scaling.replicas", "scaling: {" + replicas + "min: @}}", {"4"}, {"5"}},
      duration("spec.scaling.replicas.refill", "scaling: {" + replicas + "refill: @}}"),
      duration("spec.preload.timeout", "{volumes: {}, preload: {timeout: @}}"),
      {"spec.shares[]",
       "shares: [{name: a, @}]",
       {"namespaceSelector: {}", "localQueues: [{namespace: a, name: a}]"},
       {"weight: 1"}},
      {"spec.shares[].namespaceSelector.matchExpressions[]",
       "shares: [{name: a, namespaceSelector: {matchExpressions: [{key: a, operator: @}]}}]",
       {"In, values: [b]", "Exists"},
       {"In", "Exists, values: [b]"}}};
  for (const std::string key : {"window", "changeEvery", "unneededFor"}) {
    cases.push_back(duration("spec.scaling." + key, "scaling: {" + volume + ", " + key + ": @}"));
  }
  return cases;
}

Json objectOf(const api::Kind& kind, const std::string& spec) {
  Json object{
      {"apiVersion", kind.apiVersion()}, {"kind", kind.name}, {"metadata", {{"name", "sample"}}}};
  object["spec"] = Json::parse(cli::parseYaml(spec, "spec").at(0).value.root().dump());
  if (kind.name == api::tiers.name) {
    object["spec"].emplace("price", Json::object());
  } else {
    object["spec"].emplace("nodeSelector", Json{{"matchLabels", {{"a", "b"}}}});
  }
  return object;
}

/// The plugin's lines, with "[]" for each index, as in a schema's paths.
Values mistakesIn(const Json& object) {
  const test::TempDir files{{"file", object.dump()}};
  Values lines;
  try {
    cli::readManifests({files / "file"});
  } catch (const cli::Mistakes& mistakes) {
    lines = mistakes.each;
  }
  for (std::string& line : lines) line = std::regex_replace(line, std::regex(R"(\[\d+\])"), "[]");
  return lines;
}

class Rules : public Test {
 protected:
  /// Also fails for a rule of the kind that no case breaks.
  void expectAgreement(const api::Kind& kind, const std::vector<Case>& cases) {
    const Crd& crd =
        *std::ranges::find(crds(), kind.name, [](const Crd& each) { return each.kind.name; });
    model::ByName<Values> refusalsByPath;
    for (const Case& each : cases) {
      const auto with = [&](const std::string& value) {
        return objectOf(kind, std::string(each.spec).replace(each.spec.find('@'), 1, value));
      };
      EXPECT_THAT(each.accepted, Not(IsEmpty())) << each.path;
      for (const std::string& value : each.accepted) expectAccepted(crd, with(value));
      for (const std::string& value : each.refused) {
        refusalsByPath[each.path].push_back(expectRefused(crd, with(value), each.path));
      }
    }
    EXPECT_FALSE(crd.schema.contains("x-kubernetes-validations"))
        << "a rule above spec has no case";
    for (const Field& field : crd.fields("spec")) {
      for (const Json& rule : field.schema.value("x-kubernetes-validations", Json::array())) {
        EXPECT_THAT(refusalsByPath[field.path()],
                    Contains(HasSubstr(rule.at("message").get<std::string>())))
            << "no case breaks this rule of " << field.path();
      }
    }
  }

 private:
  /// Empty if the server would store the object.
  std::string refusalOf(const Crd& crd, const Json& object) {
    try {
      server_.dryRun(crd, object);
      return "";
    } catch (const kube::ApiError& error) {
      return error.what();
    }
  }

  void expectAccepted(const Crd& crd, const Json& object) {
    SCOPED_TRACE(object.at("spec").dump());
    EXPECT_EQ(refusalOf(crd, object), "");
    EXPECT_THAT(mistakesIn(object), IsEmpty());
  }

  /// Returns the server's answer.
  std::string expectRefused(const Crd& crd, const Json& object, const std::string& path) {
    SCOPED_TRACE(object.at("spec").dump());
    std::string refusal = refusalOf(crd, object);
    EXPECT_THAT(refusal, HasSubstr("is invalid"));
    EXPECT_THAT(mistakesIn(object), ElementsAre(HasSubstr(": " + path + ": ")));
    return refusal;
  }

  Server server_{Server::Specs::AsShipped};
};

TEST_F(Rules, FilesAndTheApiServerRefuseTheSameSpecs) {
  expectAgreement(api::policies, policyCases());
  expectAgreement(api::pools, poolCases());
  expectAgreement(api::tiers, tierCases());
}

TEST(StoredPolicies, KeepACustomRuleWhoseNameALaterCheckTook) {
  const json::Document stored(
      objectOf(api::policies, "customRules: [{name: GpuStalled, nodeCondition: {type: A}}]")
          .dump());
  const model::Policy policy = api::decodePolicy(stored.root());
  EXPECT_EQ(policy.problem, "");
  EXPECT_TRUE(model::definesCheck(&policy, "GpuStalled"));
}

}  // namespace
}  // namespace goodput::schema
