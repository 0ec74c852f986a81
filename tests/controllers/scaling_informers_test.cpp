// Against a real API server, with the rights that the chart gives the operator.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "controllers/clock.h"
#include "controllers/scaling/informers.h"
#include "support/control_plane.h"
#include "support/paths.h"
#include "support/wait.h"

namespace goodput::controllers {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;
using model::scaling::Snapshot;
using test::eventually;

class Informers : public Test {
 protected:
  Informers() {
    kubectl({"apply", "--server-side", "-f", test::sourcePath("crds")});
    kubectl({"apply", "-f", test::sourcePath("deploy/goodput.yaml")});
    plane.awaitCrds();
    plane.apply(
        "---\n{apiVersion: goodput.dev/v1alpha1, kind: PoolAutoscaler, metadata: {name: all},"
        " spec: {pools: [gpu]}}");
  }

  void kubectl(const test::Arguments& arguments) const { plane.kubectl(arguments).checked(); }

  void start() {
    client.emplace(kube::loadConfig({plane.kubeconfigFor("goodput-system", "goodput")}));
    caches.emplace(*client, "goodput");
    ASSERT_TRUE(eventually([&] { return caches->waitingFor().empty(); })) << caches->waitingFor();
    informers.emplace(*client, *caches, [this](bool isNews) { news += isNews ? 1 : 0; });
  }

  /// Whether a snapshot comes to meet the condition.
  bool comesTo(const std::function<bool(const Snapshot&)>& condition) {
    return eventually([&] {
      if (!informers->sync()) return false;
      const auto fleet = caches->fleet();
      const model::FleetDiagnosis diagnosis;
      Snapshot snapshot{*fleet, diagnosis};
      informers->addTo(snapshot, now() + skipped);
      return condition(snapshot);
    });
  }

  void define(const std::string& group, const std::string& version, const std::string& kind,
              const std::string& plural, const std::string& scope = "Namespaced") {
    plane.apply(fmt::format(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {3}.{0}
  annotations: {{api-approved.kubernetes.io: "unapproved, for a test"}}
spec:
  group: {0}
  scope: {4}
  names: {{kind: {2}, plural: {3}}}
  versions:
    - name: {1}
      served: true
      storage: true
      schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
)",
                            group, version, kind, plural, scope));
    plane.awaitCrds();
  }

  void addPod(const std::string& name, const std::string& annotations,
              const std::string& ns = "default") {
    plane.apply(
        fmt::format("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {}, namespace: {}, "
                    "annotations: {{{}}}}},"
                    " spec: {{containers: [{{name: main, image: train}}]}}}}",
                    name, ns, annotations));
  }

  void addGroup(const std::string& name, const std::string& spec, const std::string& phase,
                const std::string& owner = "") {
    plane.apply(fmt::format(
        "---\n{{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup,"
        " metadata: {{name: {}, ownerReferences: [{}]}}, spec: {{{}}}, status: {{phase: {}}}}}",
        name, owner, spec, phase));
  }

  void setStatus(const std::string& object, const std::string& status,
                 const std::string& ns = "default") {
    kubectl({"patch", object, "-n", ns, "--subresource=status", "--type=merge", "-p",
             R"({"status": )" + status + "}"});
  }

  /// Null if the fleet lacks it.
  model::Shared<model::Pod> podNamed(const std::string& name) {
    return model::named(caches->fleet()->cluster.pods.thawed(), name);
  }

  test::ControlPlane plane;
  model::Duration skipped{};
  std::atomic<int> news = 0;
  std::optional<kube::Client> client;
  std::optional<Caches> caches;
  std::optional<ScalingInformers> informers;
};

constexpr auto kJob = R"(
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  activeDeadlineSeconds: 600
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: train}]}}
)";

TEST_F(Informers, TellOfMembersThatSucceededBeforeTheOperatorStartedAndOfDeadlines) {
  constexpr auto ring = R"(goodput.dev/gang: ring, goodput.dev/gang-size: "3")";
  for (const char* name : {"first", "second", "failed", "anew"}) addPod(name, ring);
  setStatus("pod/first", R"({"phase": "Succeeded"})");
  setStatus("pod/second", R"({"phase": "Succeeded"})");
  setStatus("pod/failed", R"({"phase": "Failed"})");
  plane.apply(kJob);
  setStatus("job/train", R"({"startTime": "2026-05-01T12:00:00Z"})");
  start();

  const auto twoSucceeded = [](const Snapshot& snapshot) {
    return snapshot.succeededMembers == model::ByName<int>{{"default/Gang/ring", 2}};
  };
  EXPECT_TRUE(comesTo(twoSucceeded));
  EXPECT_TRUE(comesTo([](const Snapshot& snapshot) {
    return snapshot.jobDeadlines ==
           model::ByName<model::Time>{{"default/train", *kube::parseTime("2026-05-01T12:10:00Z")}};
  }));

  // With no gang short the watch ends, and the next one finds the same.
  kubectl({"delete", "pod/anew"});
  ASSERT_TRUE(comesTo([](const Snapshot& snapshot) { return snapshot.succeededMembers.empty(); }));
  skipped = 1h;
  ASSERT_TRUE(comesTo([](const Snapshot& snapshot) { return snapshot.succeededMembers.empty(); }));
  addPod("again", ring);
  EXPECT_TRUE(comesTo(twoSucceeded));
}

TEST_F(Informers, CountSucceededMembersInMoreNamespacesThanTheyWatchSingly) {
  constexpr auto pair = R"(goodput.dev/gang: pair, goodput.dev/gang-size: "2")";
  model::ByName<int> wanted;
  for (int i = 0; i < 10; ++i) {
    const std::string ns = fmt::format("team-{}", i);
    kubectl({"create", "namespace", ns});
    addPod("done", pair, ns);
    addPod("anew", pair, ns);
    setStatus("pod/done", R"({"phase": "Succeeded"})", ns);
    wanted[ns + "/Gang/pair"] = 1;
  }
  start();
  EXPECT_TRUE(
      comesTo([&](const Snapshot& snapshot) { return snapshot.succeededMembers == wanted; }));
}

TEST_F(Informers, TakeAPodGroupForAGangOnlyWhileItsMinMemberIsOverOne) {
  define("scheduling.volcano.sh", "v1beta1", "PodGroup", "podgroups");
  addGroup("web", "minMember: 1", "Running");
  addPod("replica", "scheduling.k8s.io/group-name: web");
  addPod("stray", "scheduling.k8s.io/group-name: unknown");
  start();

  const auto replica = podNamed("replica");
  EXPECT_THAT(replica->gang, IsNull());
  EXPECT_THAT(podNamed("stray")->gang, NotNull());
  EXPECT_EQ(caches->fleet(), caches->fleet());
  addPod("other", "");
  ASSERT_TRUE(eventually([&] { return podNamed("other") != nullptr; }));
  EXPECT_EQ(podNamed("replica"), replica);

  addGroup("web", "minMember: 2", "Running");
  EXPECT_TRUE(comesTo([](const Snapshot& snapshot) {
    return snapshot.gangSizes == model::ByName<int>{{"default/Volcano/web", 2}};
  }));
  EXPECT_THAT(podNamed("replica")->gang, Pointee(model::Gang{"Volcano/web"}));
}

TEST_F(Informers, StandInForThePodsOfAPendingVolcanoJobUntilTheyCome) {
  start();
  ASSERT_TRUE(comesTo([](const Snapshot& snapshot) { return snapshot.expectedPods.empty(); }));
  define("scheduling.volcano.sh", "v1beta1", "PodGroup", "podgroups");
  define("scheduling.volcano.sh", "v1beta1", "Queue", "queues", "Cluster");
  define("batch.volcano.sh", "v1alpha1", "Job", "jobs");
  plane.apply(R"(
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 100
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: llm}
spec:
  tasks:
    - name: worker
      replicas: 4
      template: {spec: {containers: [{image: llm, resources: {limits: {nvidia.com/gpu: 8}}}]}}
)");
  const std::string uid = plane.get({"jobs.batch.volcano.sh/llm"})["metadata"]["uid"].string();
  const int newsBefore = news;
  addGroup(
      "llm-1", "minMember: 4, priorityClassName: high, queue: team", "Pending",
      "{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: llm, controller: true, uid: \"" +
          uid + "\"}");
  ASSERT_TRUE(eventually([&] { return news > newsBefore; }));

  const auto expects = [&](std::size_t count) {
    const auto worker =
        Pointee(AllOf(Field(&model::Pod::image, "llm"), Field(&model::Pod::priority, 100)));
    return comesTo([&](const Snapshot& snapshot) {
      return Value(snapshot.expectedPods, AllOf(SizeIs(count), Each(worker)));
    });
  };
  ASSERT_TRUE(expects(4));
  plane.apply(
      "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team},"
      " spec: {capability: {nvidia.com/gpu: 8}}}");
  ASSERT_TRUE(expects(0));
  kubectl({"delete", "queues.scheduling.volcano.sh/team"});
  ASSERT_TRUE(expects(4));
  addPod("llm-worker-0", "scheduling.k8s.io/group-name: llm-1");
  EXPECT_TRUE(expects(0));
}

TEST_F(Informers, DoWithoutWhatTheOperatorMayNotRead) {
  plane.apply(R"(
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: goodput}
rules:
  - {apiGroups: ["", apps, policy, goodput.dev], resources: ["*"], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}
)");
  define("scheduling.volcano.sh", "v1beta1", "PodGroup", "podgroups");
  addGroup(
      "llm-1", "minMember: 2, minResources: {nvidia.com/gpu: 16}", "Pending",
      "{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: llm, controller: true, uid: x}");
  plane.apply(kJob);
  setStatus("job/train", R"({"startTime": "2026-05-01T12:00:00Z"})");
  start();

  EXPECT_TRUE(comesTo([](const Snapshot& snapshot) {
    return snapshot.expectedPods.size() == 2 && snapshot.jobDeadlines.empty();
  }));
}

}  // namespace
}  // namespace goodput::controllers
