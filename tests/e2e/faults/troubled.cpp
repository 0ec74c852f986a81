#include "troubled.h"

#include <fmt/core.h>

#include <algorithm>

#include "kube/time.h"
#include "support/paths.h"

namespace goodput::fleet {

using namespace ::testing;

Troubled::Troubled(const test::Arguments& apiServerFlags)
    : ClusterTest({.scheduler = true,
                   .apiServerFlags = test::joined(
                       {apiServerFlag(), "--enable-priority-and-fairness=true"}, apiServerFlags)}) {
  stepClock("+0");
  install(std::string(kAllPermissions) + "leaseDuration: 6s\n");
  access.emplace(plane, static_cast<const ServingCertificate&>(*this), kNamespace, "goodput");
  clusterApi().addGroup("h100", kNodeCount,
                        {.taints = {{"example.com/theirs", "x", "PreferNoSchedule"}}});
  applyResources();
}

void Troubled::applyResources() const {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: h100}}
spec:
  nodeSelector:
    matchLabels: {{pool: h100}}
    matchExpressions: [{{key: stray, operator: DoesNotExist}}]
  price: {{nodeHourly: {}}}
  scaling: {{maxNodes: 100, clusterAPI: {{namespace: default, name: h100}}}}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {{name: h100}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  mode: Enforce
  budget: {{maxTainted: {}, maxNewPerMinute: 1000}}
  rules: [{{check: RaidDegraded, clearAfter: 10ms}}, {{check: NvmeThermal, for: 1h}}]
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {{name: training}}
spec: {{pools: [h100], mode: Enforce, scaleDown: {{enabled: false}}}}
)",
                    kPrice, kBudget));
}

void Troubled::deleteCrds() {
  kubectl({"delete", "-f", test::sourcePath("crds")});
  costSoFar_ = 0;
}

void Troubled::restoreCrds() const {
  kubectl({"create", "-f", test::sourcePath("crds")});
  plane.awaitCrds();
  applyResources();
}

Operator& Troubled::addReplica(const test::Arguments& moreFlags) {
  Launch launch{.kubeconfig = access->kubeconfig(),
                .environment = {{"LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"},
                                {"FAKETIME_TIMESTAMP_FILE", clock_ / "offset"},
                                {"FAKETIME_CACHE_DURATION", "1"},
                                {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
                                {"FAKETIME_FORCE_MONOTONIC_FIX", "0"}}};
  if (sanitized()) launch.environment.clear();
  return *replicas.emplace_back(&startOperator(moreFlags, launch));
}

void Troubled::revive() {
  for (Operator* replica : replicas) {
    if (!replica->process().running()) replica->start();
  }
}

void Troubled::stepClock(std::string_view offset) const { clock_.write("offset", offset); }

void Troubled::expectATaintToComeAndGo(const std::string& node) {
  fleet.setArray(node, RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), Contains(Key(node)));
  fleet.setArray(node, {});
  ASSERT_EVENTUALLY(taints(), Not(Contains(Key(node))));
}

double Troubled::overcharge() {
  const auto pool = awaited([&] { return resource("gpupools", "h100"); },
                            Truly([](const auto& each) { return bool(each["status"]["totals"]); }));
  const auto totals = pool["status"]["totals"];
  if (!totals) throw std::runtime_error("the pool has no totals");
  const double cost = *totals["cost"].number();
  EXPECT_GE(cost, std::exchange(costSoFar_, cost)) << "totals were lost";
  const kube::Time since = *kube::parseTime(totals["since"].text());
  const kube::Time through = *kube::parseTime(totals["through"].text());
  double owed = 0;
  client.list(kNodes.path(),
              [&](json::View node) {
                const kube::Time created =
                    *kube::parseTime(node["metadata"]["creationTimestamp"].text());
                owed += std::max(
                    0.0, std::chrono::duration<double>(through - std::max(since, created)).count());
              },
              {.labels = "pool=h100,!stray"});
  // The totals are rounded.
  return cost - owed - 0.01;
}

}  // namespace goodput::fleet
