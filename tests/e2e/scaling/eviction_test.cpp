// Our verdict on an eviction, against a real API server's. No controller runs, so each budget
// keeps the status that it is given.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "api/pod.h"
#include "api/scaling/cluster_objects.h"
#include "api/scaling/gate.h"
#include "fleet/objects.h"
#include "kube/client.h"
#include "model/scaling/capacity/budgets.h"
#include "support/control_plane.h"

namespace goodput::fleet {
namespace {

using model::scaling::DisruptionBudgets;

class Eviction : public ::testing::Test {
 protected:
  Json pick(const std::vector<Json>& choices) { return choices[random_() % choices.size()]; }

  Json anySelector() {
    const auto expression = [](const char* op, Json values) {
      return Json{
          {"matchExpressions",
           Json::array({{{"key", "app"}, {"operator", op}, {"values", std::move(values)}}})}};
    };
    return pick({nullptr, Json::object(), Json{{"matchLabels", {{"app", "a"}}}},
                 Json{{"matchLabels", {{"app", "b"}}}}, expression("In", Json::array({"a", "b"})),
                 expression("NotIn", Json::array({"a"})), expression("Exists", nullptr),
                 expression("DoesNotExist", nullptr)});
  }

  model::scaling::DisruptionBudget addBudget(const std::string& ns, const std::string& name) {
    const Json spec{
        {"selector", anySelector()},
        {"minAvailable", 1},
        {"unhealthyPodEvictionPolicy", pick({nullptr, "IfHealthyBudget", "AlwaysAllow"})}};
    client_.create(api::disruptionBudgets.path(ns),
                   {{"metadata", {{"name", name}}}, {"spec", spec}});
    Json status{{"observedGeneration", pick({0, 1, 1, 1, 1})},
                {"disruptionsAllowed", pick({0, 1, 2, 9})},
                {"currentHealthy", pick({0, 1, 2})},
                {"desiredHealthy", pick({0, 1, 2})},
                {"expectedPods", 3}};
    for (int i = pick({0, 0, 0, 0, 3, 2000, 2001}); i > 0; --i) {
      status["disruptedPods"][fmt::format("gone-{}", i)] = "2026-01-01T00:00:00Z";
    }
    return api::decodeDisruptionBudget(client_
                                           .patch(api::disruptionBudgets.path(ns, name, "status"),
                                                  kube::PatchType::Merge, {{"status", status}})
                                           .root());
  }

  model::Pod addPod(const std::string& ns, const std::string& name) {
    const std::string app = pick({"a", "b", "c", ""});
    Json pod = Json::parse(podManifest({.name = name, .ns = ns, .node = "node"}));
    if (!app.empty()) pod["metadata"]["labels"]["app"] = app;
    pod["metadata"]["finalizers"] = Json::array({"example.com/keep"});
    client_.create(kPods.path(ns), pod);

    Json status{{"phase", pick({"Running", "Running", "Running", "Running", "Running", "Running",
                                "Unknown", "Pending", "Succeeded", "Failed"})}};
    if (const Json ready = pick({"True", "True", "True", "False", "Unknown", nullptr});
        !ready.is_null()) {
      status["conditions"] = Json::array({{{"type", "Ready"}, {"status", ready}}});
    }
    client_.patch(kPods.path(ns, name, "status"), kube::PatchType::Merge, {{"status", status}});
    if (random_() % 10 == 0) client_.remove(kPods.path(ns, name));
    return api::decodePod(client_.get(kPods.path(ns, name)).root());
  }

  /// The HTTP status of the answer.
  int evict(const model::Pod& pod, const char* query) {
    try {
      client_.create(kPods.path(pod.meta.ns, pod.meta.name, "eviction") + query,
                     api::evictionOf(pod));
      return 201;
    } catch (const kube::ApiError& error) {
      return error.code;
    }
  }

  test::ControlPlane plane_;
  kube::Client client_{kube::loadConfig({.kubeconfig = plane_.kubeconfig()})};
  std::mt19937 random_{12};
};

TEST_F(Eviction, OurVerdictIsTheApiServersInADryRunAndOneAfterAnother) {
  const model::Fleet fleet;
  const model::FleetDiagnosis diagnosis;
  // The budgets of earlier rounds stay, in other namespaces.
  model::scaling::Snapshot snapshot{fleet, diagnosis};
  std::map<int, int> answers;
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    const std::string ns = fmt::format("round-{}", round);
    client_.create(kNamespaces.path(), {{"metadata", {{"name", ns}}}});
    for (int i = pick({1, 1, 2, 3}); i > 0; --i) {
      snapshot.budgets.push_back(std::make_shared<const model::scaling::DisruptionBudget>(
          addBudget(ns, fmt::format("budget-{}", i))));
    }
    model::List<model::Pod> pods;
    for (int i = 0; i < 6; ++i) {
      pods.push_back(std::make_shared<const model::Pod>(addPod(ns, fmt::format("pod-{}", i))));
    }

    const auto compare = [&](const model::Shared<model::Pod>& pod, DisruptionBudgets& ours,
                             const char* query) {
      const bool granted = !ours.spend({pod});
      const int answer = evict(*pod, query);
      EXPECT_EQ(granted, answer == 201) << pod->meta.key() << query << " got " << answer;
      return answer;
    };
    for (const auto& pod : pods) {
      DisruptionBudgets fresh(snapshot.budgets);
      ++answers[compare(pod, fresh, "?dryRun=All")];
    }
    DisruptionBudgets spent(snapshot.budgets);
    for (const auto& pod : pods) compare(pod, spent, "");
  }

  // Granted; too many unconfirmed; none left or not caught up; several budgets.
  EXPECT_EQ(answers.size(), 4U);
  for (const int code : {201, 403, 429, 500}) {
    EXPECT_GE(answers[code], 3) << code;
    RecordProperty(fmt::format("status{}", code), answers[code]);
  }
}

}  // namespace
}  // namespace goodput::fleet
