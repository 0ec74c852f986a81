// Jobs that wait in Kueue, and ProvisioningRequests. Each API is installed while the operator runs.
#include "kueue.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kOurGate = "goodput.dev/admission";

struct BesideKueue : ScalingTest {
  static PodSpec reader(const std::string& name, double mbps) {
    return {.name = name,
            .annotations = {{"goodput.dev/read-mbps", std::to_string(mbps)}},
            .image = name};
  }

  /// On a tier that one heavy reader fills.
  Operator& start(int nodes, int quota) {
    Operator& replica = startWithGate();
    fleet.setTier("standard", {.sharedMBps = 8000});
    applyTier("standard", 0.10, "sharedMBps: 8000");
    addPool({.nodes = nodes});
    applyAutoscaler({"h100"});
    kueue.emplace(*this, quota);
    return replica;
  }

  void fillTheTier() {
    fleet.setWorkload("hog", {.readMBps = 10'000});
    createJob({.name = "hog", .image = "hog"}, 1);
    ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["economics"]["badput"].dump(),
                      HasSubstr("RemoteStorageSlow"));
    fleet.awaitScrapes(10);
  }

  std::optional<Kueue> kueue;
};

TEST_F(BesideKueue, AHeldJobTakesNoQuotaMakesNoPodsAndBlocksNobody) {
  Operator& replica = start(1, 8);
  ASSERT_NO_FATAL_FAILURE(fillTheTier());

  kueue->submit(reader("heavy", 10'000));
  ASSERT_EVENTUALLY(decision("heavy"), StartsWith("Hold/StorageBound"));
  ASSERT_EVENTUALLY(events("heavy"),
                    Contains(HasSubstr("It is number 1 in the queue, and starts by")));
  EXPECT_THAT(plugin({"explain", "job/heavy"}), HasSubstr("StorageBound"));
  kueue->submit(reader("light", 10));
  ASSERT_EVENTUALLY(nodesOfJob("light"), ElementsAre("h100-1"));
  EXPECT_EQ(kueue->gatesOf("heavy"), kOurGate);
  EXPECT_FALSE(kueue->workloadOf("heavy")["status"]["admission"]);
  EXPECT_EQ(kubectl({"get", "pods", "-l", "job-name=heavy", "-o", "name"}), "");

  // The tier empties, but the quota is taken. A restart changes nothing.
  deleteJob("hog");
  ASSERT_EVENTUALLY(decision("heavy"), StartsWith("Hold/AwaitingQuota: The ClusterQueue gpus"));
  replica.restart();
  linger();
  EXPECT_EQ(kueue->gatesOf("heavy"), kOurGate);
  deleteJob("light");
  ASSERT_EVENTUALLY(nodesOfJob("heavy"), SizeIs(1));
  EXPECT_THAT(resizes(), ElementsAre(2));
  EXPECT_THAT(replica.log(), Not(ContainsRegex("error|warning cannot watch")));
}

TEST_F(BesideKueue, ALongQueueBehindAFullQuotaPassesOneAtATimeAndInOrder) {
  start(2, 8);
  kueue->submit(reader("first", 10));
  ASSERT_EVENTUALLY(nodesOfJob("first"), SizeIs(1));
  constexpr int kQueued = 20;
  const auto nameOf = [](int i) { return fmt::format("queued-{:02}", i); };
  for (int i = 0; i < kQueued; ++i) kueue->submit(reader(nameOf(i), i == 1 ? 10 : 6000));
  const auto gated = [&] {
    int count = 0;
    client.list(kJobs.path("default"), [&](json::View job) {
      count += job["metadata"]["annotations"]["kueue.x-k8s.io/admission-gated-by"] ? 1 : 0;
    });
    return count;
  };
  ASSERT_EVENTUALLY(decision(nameOf(kQueued - 1)),
                    AllOf(StartsWith("Hold/AwaitingQuota"), HasSubstr("number 20")));
  EXPECT_THAT(decision(nameOf(1)), HasSubstr("keeps its place behind an older job"));
  EXPECT_EQ(gated(), kQueued);

  deleteJob("first");
  ASSERT_EVENTUALLY(nodesOfJob(nameOf(0)), SizeIs(1));
  linger();
  EXPECT_LE(kQueued - gated(), 2) << "only the light one has no heavy job ahead any more";

  // Another reader fills the tier while they wait, so the next heavy one is not let through.
  ASSERT_NO_FATAL_FAILURE(fillTheTier());
  deleteJob(nameOf(0));
  ASSERT_EVENTUALLY(nodesOfJob(nameOf(1)), SizeIs(1));
  deleteJob(nameOf(1));
  ASSERT_EVENTUALLY(decision(nameOf(2)), StartsWith("Hold/StorageBound"));
  EXPECT_EQ(gated(), kQueued - 2);

  plugin({"pause"});
  linger();
  EXPECT_EQ(gated(), kQueued - 2);
  plugin({"pause", "--release"});
  ASSERT_EVENTUALLY(gated(), 0);
}

TEST_F(BesideKueue, TheGateFailsOpenSparesOthersGatesAndGoesWithAnUninstall) {
  Operator& replica = start(0, 8);
  applyAutoscaler({"h100"}, R"({"maxCostPerProductiveGPUHour": 1})");
  Json job = Json::parse(jobManifest({"dear"}, 1));
  job["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] = "team";
  job["metadata"]["annotations"]["kueue.x-k8s.io/admission-gated-by"] = "example.com/review";
  job["spec"]["suspend"] = true;
  client.create(kJobs.path("default"), job);
  ASSERT_EVENTUALLY(decision("dear"), StartsWith("Hold/AboveCeiling"));
  EXPECT_EQ(kueue->gatesOf("dear"), "example.com/review,goodput.dev/admission");
  EXPECT_THAT(plugin({"doctor"}), Not(HasSubstr("Kueue")));

  kueue->submit({.name = "cpu-only", .gpus = 0});
  ASSERT_EVENTUALLY(kueue->gatesOf("cpu-only"), "");
  apply(R"(
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: huge, annotations: {kueue.x-k8s.io/admission-gated-by: goodput.dev/admission}}
spec:
  queueName: team
  podSets:
    - name: main
      count: 2000000000
      template: {spec: {containers: [{name: a, image: a, resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 1}}}]}}
)");
  ASSERT_EVENTUALLY(events("huge"), Contains(StartsWith("MalformedWorkload: ")));
  ASSERT_EVENTUALLY(
      kubectl({"get", "workload/huge",
               "-o=jsonpath={.metadata.annotations.kueue\\.x-k8s\\.io/admission-gated-by}"}),
      "");

  replica.kill();
  kueue->submit({"while-down"});
  EXPECT_EQ(kueue->gatesOf("while-down"), "");
  uninstall();
  EXPECT_EQ(kueue->gatesOf("dear"), "example.com/review");
}

TEST_F(BesideKueue, DoctorTellsOfAKueueThatIgnoresTheGate) {
  install();
  installKueueCrds(plane);
  kubectl(
      {"create", "deployment", "kueue", "--replicas=0", "--image=example.com/kueue/kueue:v0.16.1"});
  EXPECT_THAT(plugin({"doctor", "-o", "json"}),
              AllOf(HasSubstr("cannot hold its jobs"), HasSubstr("priorities work")));
}

struct Provisioning : ScalingTest {
  static inline const kube::Resource kRequests{"autoscaling.x-k8s.io", "v1",
                                               "provisioningrequests"};

  void ask(const std::string& name, const std::string& className, int pods,
           const std::string& podTemplate = "worker") {
    apply(fmt::format(R"(
apiVersion: autoscaling.x-k8s.io/v1
kind: ProvisioningRequest
metadata: {{name: {}}}
spec:
  provisioningClassName: {}.autoscaling.x-k8s.io
  podSets: [{{count: {}, podTemplateRef: {{name: {}}}}}]
)",
                      name, className, pods, podTemplate));
  }

  void addTemplate(const std::string& name, const std::string& pool) {
    const Json pod = Json::parse(podManifest({.nodeSelector = {{"pool", pool}}}));
    client.create("/api/v1/namespaces/default/podtemplates",
                  {{"metadata", {{"name", name}}}, {"template", {{"spec", pod["spec"]}}}});
  }

  std::string state(const std::string& name, std::string_view type = "Provisioned") {
    return condition(client.get(kRequests.path("default", name)), type);
  }
};

TEST_F(Provisioning, BothClassesAreServedUnderTheCeilingAndTheirRoomIsKept) {
  constexpr auto kAtomic = "best-effort-atomic-scale-up";
  startWithGate();
  applyTier("standard", 0.10);
  addPool({.nodes = 1, .scaling = "maxNodes: 3"});
  applyAutoscaler({"h100"}, R"({"maxCostPerProductiveGPUHour": 1})");
  installCrd(plane, kRequests, "ProvisioningRequest");
  plane.awaitCrds();
  addTemplate("worker", "h100");
  addTemplate("foreign", "tpu");
  ask("elsewhere", kAtomic, 1, "foreign");
  ask("other-class", "queued-provisioning", 1);
  ask("broken", kAtomic, 1, "absent");

  ask("gang", kAtomic, 3);
  ASSERT_EVENTUALLY(state("gang"),
                    AllOf(StartsWith("False/"), HasSubstr("above the ceiling of 1.00")));
  EXPECT_THAT(state("gang", "Accepted"), StartsWith("True/"));
  EXPECT_THAT(resizes(), IsEmpty());
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "1s"}})");
  ASSERT_EVENTUALLY(state("gang"), StartsWith("True/CapacityIsProvisioned"));

  ask("probe", "check-capacity", 1);
  ASSERT_EVENTUALLY(state("probe"), StartsWith("False/CapacityIsNotFound"));
  linger();
  EXPECT_THAT(resizes(), ElementsAre(3));

  applyAutoscaler({"h100"}, R"({"maxCostPerProductiveGPUHour": 1})");
  createJob({.name = "train",
             .annotations = {{"autoscaling.x-k8s.io/consume-provisioning-request", "gang"}}},
            2);
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(2));
  createJob({.name = "forger",
             .annotations = {{"autoscaling.x-k8s.io/consume-provisioning-request", "none"}}},
            1);
  ASSERT_EVENTUALLY(decision("forger"), StartsWith("Hold/"));
  deleteJob("forger");

  // Ten minutes later, the third node is free for others.
  applyAutoscaler({"h100"});
  Json status = Json::parse(client.get(kRequests.path("default", "gang"))["status"].dump());
  for (Json& each : status["conditions"]) each["lastTransitionTime"] = "2020-01-01T00:00:00Z";
  client.patch(kRequests.path("default", "gang", "status"), kube::PatchType::Merge,
               {{"status", status}});
  ASSERT_EVENTUALLY(state("gang", "BookingExpired"), StartsWith("True/"));
  ASSERT_EVENTUALLY(state("probe"), StartsWith("True/CapacityIsFound"));

  ASSERT_EVENTUALLY(events("broken"), Contains(HasSubstr("no PodTemplate named absent")));
  for (const char* name : {"elsewhere", "other-class", "broken"})
    EXPECT_EQ(state(name, "Accepted"), "") << name;
}

}  // namespace
}  // namespace goodput::fleet
