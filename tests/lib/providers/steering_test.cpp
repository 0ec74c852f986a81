// The operator as the chart runs it, beside Karpenter's CRD and Cluster Autoscaler's protocol.
#include "api/scaling/steering.h"

#include <fmt/core.h>

#include "fleet/fixture.h"
#include "support/certificate.h"
#include "support/paths.h"
#include "wire.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;
using namespace test::wire;

/// Two full pools of one node: `cheap` at 4.00 a GPU-hour, and `dear` at 5.00.
class Steering : public ClusterTest {
 protected:
  /// `provider` is an entry of `spec.scaling`, with {} for the pool's name.
  void describePools(std::string_view provider) {
    for (const std::string pool : {"cheap", "dear"}) {
      createPod({.name = pool + "-tenant", .node = pool + "-0"});
      apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: {0}}}
spec:
  nodeSelector: {{matchLabels: {{pool: {0}}}}}
  price: {{nodeHourly: {1}}}
  scaling: {{maxNodes: 8, {2}}}
)",
                        pool, pool == "cheap" ? 32 : 40,
                        fmt::format(fmt::runtime(provider), pool)));
    }
  }

  void addNodes() {
    for (const char* pool : {"cheap", "dear"})
      fleet.addNodes(pool, 1, {.labels = {{"pool", pool}}});
  }

  void setCeiling(double ceiling, std::string_view mode = "Enforce") {
    apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {{name: training}}
spec: {{pools: [cheap, dear], mode: {}, maxCostPerProductiveGPUHour: {}}}
)",
                      mode, ceiling));
  }

  json::Document autoscaler() { return resource("poolautoscalers", "training"); }
};

class Karpenter : public Steering {
 protected:
  void addNodePool(const std::string& name, std::string_view settings) {
    apply(fmt::format(R"(
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{name: {}}}
spec: {{{}template: {{spec: {{requirements: [], nodeClassRef: {{group: a.b, kind: C, name: d}}}}}}}}
)",
                      name, settings));
  }

  /// "WEIGHT LIMITS", and a star while it has our annotation.
  std::string nodePool(const std::string& name) {
    const auto stored = client.get("/apis/karpenter.sh/v1/nodepools/" + name);
    return fmt::format("{} {}{}", stored["spec"]["weight"].dump(), stored["spec"]["limits"].dump(),
                       stored["metadata"]["annotations"]["goodput.dev/borrowed"] ? "*" : "");
  }
};

TEST_F(Karpenter, LendsItsLimitsAndWeightAndAlwaysGetsThemBack) {
  SKIP_WITHOUT_SHARED_DATA();
  addNodes();
  install();
  describePools("karpenter: {{nodePool: {}}}");
  setCeiling(3);
  Operator& leader = startOperator();
  ASSERT_EVENTUALLY(condition(autoscaler(), "Ready"), HasSubstr("Karpenter is not installed"));

  kubectl({"create", "-f", *test::sharedData("crds/karpenter.sh_nodepools.yaml")});
  plane.awaitCrds();
  addNodePool("cheap", "");
  addNodePool("dear", "weight: 50, limits: {cpu: 1k, nvidia.com/gpu: 64}, ");
  const auto expectRestored = [&](const std::string& gpus) {
    ASSERT_EVENTUALLY(nodePool("cheap"), "null null");
    ASSERT_EVENTUALLY(nodePool("dear"), R"(50 {"cpu":"1k","nvidia.com/gpu":)" + gpus + "}");
  };
  const std::string heldCheap = R"(null {"nvidia.com/gpu":"8"}*)";
  const std::string heldDear = R"(1 {"cpu":"1k","nvidia.com/gpu":"8"}*)";

  createPod({.name = "train"});
  ASSERT_EVENTUALLY(nodePool("cheap"), heldCheap);
  ASSERT_EVENTUALLY(nodePool("dear"), heldDear);

  setCeiling(6);
  ASSERT_EVENTUALLY(nodePool("cheap"), "100 null*");
  ASSERT_EVENTUALLY(nodePool("dear"), R"(1 {"cpu":"1k","nvidia.com/gpu":64}*)");
  setCeiling(3, "Observe");
  expectRestored("64");

  // Its owner edits a borrowed limit, and the hold ends while no operator runs.
  setCeiling(3);
  ASSERT_EVENTUALLY(nodePool("dear"), heldDear);
  kubectl({"patch", "nodepool/dear", "--type=merge",
           R"(-p={"spec":{"limits":{"nvidia.com/gpu":32}}})"});
  ASSERT_EVENTUALLY(nodePool("dear"), heldDear);
  leader.kill();
  kubectl({"delete", "poolautoscaler/training"});
  leader.start();
  expectRestored("32");

  setCeiling(3);
  ASSERT_EVENTUALLY(nodePool("cheap"), heldCheap);
  ASSERT_EVENTUALLY(nodePool("dear"), heldDear);
  uninstall();
  expectRestored("32");
}

class KarpenterHolding : public Karpenter {
 protected:
  static constexpr auto kOwn = R"(50 {"nvidia.com/gpu":512})";
  static constexpr auto kHeld = R"(1 {"nvidia.com/gpu":"8"}*)";

  void SetUp() override {
    SKIP_WITHOUT_SHARED_DATA();
    addNodes();
    install();
    kubectl({"create", "-f", *test::sharedData("crds/karpenter.sh_nodepools.yaml")});
    plane.awaitCrds();
    addNodePool("cheap", "");
    addNodePool("dear", "weight: 50, limits: {nvidia.com/gpu: 512}, ");
    describePools("karpenter: {{nodePool: {}}}");
    setCeiling(3);
    createPod({.name = "train"});
    leader = &startOperator();
    ASSERT_EVENTUALLY(nodePool("dear"), kHeld);
    ASSERT_EVENTUALLY(nodePool("cheap"), EndsWith("*"));
  }

  void pause() { apply("apiVersion: goodput.dev/v1alpha1\nkind: Pause\nmetadata: {name: fleet}"); }

  Operator* leader = nullptr;
};

TEST_F(KarpenterHolding, ACleanStopGivesAllBackAndTheNextLeaderBorrowsAgain) {
  EXPECT_EQ(leader->stop(), 0);
  EXPECT_EQ(nodePool("dear"), kOwn);
  EXPECT_EQ(nodePool("cheap"), "null null");

  leader->start();
  ASSERT_EVENTUALLY(nodePool("dear"), kHeld);
}

TEST_F(KarpenterHolding, AStandbyThatStopsGivesNothingBack) {
  EXPECT_EQ(startOperator().stop(), 0);
  EXPECT_EQ(nodePool("dear"), kHeld);
  EXPECT_THAT(events("dear"), Not(Contains(StartsWith("Restored"))));
}

TEST_F(KarpenterHolding, APauseBorrowsNothingNewAndStillGivesBack) {
  leader->stop();
  pause();
  leader->start();
  fleet.awaitScrapes(8);
  EXPECT_EQ(nodePool("dear"), kOwn);

  kubectl({"delete", "pause/fleet"});
  ASSERT_EVENTUALLY(nodePool("dear"), kHeld);

  pause();
  setCeiling(3, "Observe");
  ASSERT_EVENTUALLY(nodePool("dear"), kOwn);
}

TEST(Loans, APauseKeepsOrLoosensWhatIsBorrowedAndTakesNoMore) {
  using Asked = model::scaling::Steering;
  using enum Asked::Preference;
  const auto withinLoans = [](const char* limit, const Asked& asked) {
    const json::Document nodePool(fmt::format(R"({{
      "metadata": {{"annotations": {{"goodput.dev/borrowed":
        "{{\"gpu\": {{\"was\": 512, \"set\": \"16\"}}, \"weight\": {{\"was\": 50, \"set\": 1}}}}"}}}},
      "spec": {{"weight": 1, "limits": {{"gpu": "{}"}}}}}})",
                                              limit));
    return api::withinLoans(nodePool.root(), asked);
  };
  const Asked standing{.limits = {{"gpu", 16}}, .preference = Avoided};
  const Asked looser{.limits = {{"gpu", 24}}};

  EXPECT_EQ(withinLoans("16", standing), standing);
  EXPECT_EQ(withinLoans("16", looser), looser);
  EXPECT_EQ(withinLoans("16", {.limits = {{"gpu", 8}, {"other", 8}}, .preference = Preferred}),
            (Asked{.limits = {{"gpu", 16}}}));
  // The owner has raised the limit by hand.
  EXPECT_EQ(withinLoans("64", standing), Asked{.preference = Avoided});
}

class Expander : public Steering {
 protected:
  void trustThePublishedCa() {
    const auto trust = client.get("/api/v1/namespaces/kube-system/configmaps/goodput-expander");
    files.write("ca.crt", trust["data"]["ca.crt"].text());
  }

  /// Asks as Cluster Autoscaler does: by the Service's name, trusting the chart's ConfigMap.
  test::Result call(const Operator& replica, const std::string& request) {
    std::string frame(1, '\0');
    for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(request.size() >> shift);
    return test::run(
        {"curl", "-sS", "--http2", "--noproxy", "*", "--dump-header", files / "headers", "--cacert",
         files / "ca.crt", "--connect-to", "::" + replica.endpoint("--expander-listen"), "-H",
         "content-type: application/grpc", "-H", "te: trailers", "--data-binary",
         "@" + std::string(files.write("call", frame + request)),
         "https://goodput-expander.goodput-system.svc/grpcplugin.Expander/BestOptions"});
  }

  /// The groups that are left, when each is offered with the pod under these field numbers.
  std::vector<std::string> ask(const Operator& replica, const std::vector<std::string>& groups,
                               const std::string& pod = "train",
                               const std::vector<int>& podFields = {5}) {
    std::string request;
    for (const std::string& group : groups) {
      std::string option = bytes(1, group) + integer(2, 1);
      for (const int field : podFields)
        option += bytes(field, bytes(1, bytes(1, pod) + bytes(3, "default")));
      request += bytes(1, option);
    }
    // Template nodes, under both numbers, and past gRPC's usual limit of 4 MiB.
    for (const int field : {2, 3}) {
      request +=
          bytes(field, bytes(1, "cheap") + bytes(2, bytes(1, bytes(1, std::string(3 << 20, 'n')))));
    }
    std::vector<std::string> kept;
    for (const auto& option : allOf(call(replica, request).checked().substr(5), 1)) {
      kept.push_back(bytesOf(option, 1));
    }
    return kept;
  }

  test::TempDir files;
};

TEST_F(Expander, ChoosesVetoesAndLeavesOtherGroupsAloneOnEveryReplica) {
  addNodes();
  install(std::string(kAllPermissions) + "expander: {enabled: true}");
  describePools("clusterAutoscaler: {{nodeGroup: {}}}");
  createPod({.name = "web", .gpus = 0, .nodeSelector = {{"pool", "none"}}});
  createPod({.name = "train"});
  const Operator& leader = startOperator();
  ASSERT_EVENTUALLY(leader.fetch("/metrics"), HasSubstr("\ngoodput_leader 1"));
  const Operator& standby = startOperator();
  trustThePublishedCa();
  const std::vector<std::string> all{"dear", "cheap", "foreign"};
  EXPECT_EQ(ask(standby, all), all);

  setCeiling(6);
  ASSERT_EVENTUALLY(ask(standby, all), ElementsAre("cheap", "foreign"));
  EXPECT_THAT(ask(standby, {"dear"}), ElementsAre("dear"));

  setCeiling(3);
  ASSERT_EVENTUALLY(ask(standby, all), ElementsAre("foreign"));
  ASSERT_EVENTUALLY(ask(leader, {"dear", "cheap"}), IsEmpty());
  for (const std::vector<int>& fields : {std::vector{4}, {5}, {4, 5}}) {
    EXPECT_THAT(ask(standby, all, "train", fields), ElementsAre("foreign"));
    EXPECT_EQ(ask(standby, all, "web", fields), all);
  }

  // An empty reply would be a veto; an error makes Cluster Autoscaler keep its options.
  call(standby, "\xff\xff\xff").checked();
  EXPECT_THAT(test::readFile(files / "headers"), HasSubstr("grpc-status: 2"));
  plane.stopApiServer();
  ASSERT_EVENTUALLY(ask(standby, all), all);
}

TEST_F(Expander, RefusesACallPastItsLimitsAndAnswersTheNext) {
  install("expander: {enabled: true}");
  const Operator& replica = startOperator();
  trustThePublishedCa();
  const auto statusOf = [&](const std::string& request) {
    call(replica, request);
    return test::readFile(files / "headers");
  };
  std::string fields;
  for (int i = 0; i < 200'000; ++i) fields += integer(9, 1);

  ASSERT_EVENTUALLY(statusOf(fields), HasSubstr("grpc-status: 0"));
  EXPECT_THAT(statusOf(fields + integer(9, 1)), HasSubstr("grpc-status: 2"));
  EXPECT_THAT(statusOf(bytes(9, std::string(16 << 20, 'n'))), HasSubstr("grpc-status: 8"));
  EXPECT_THAT(ask(replica, {"cheap"}), ElementsAre("cheap"));
}

TEST_F(Expander, SteersARealClusterAutoscaler) {
  if (!test::findTool("cluster-autoscaler")) GTEST_SKIP() << "needs cluster-autoscaler on PATH";
  for (const std::string pool : {"cheap", "dear"}) {
    // Left to itself it would take the smaller machine, which is the dear one.
    clusterApi().addGroup(pool, 1,
                          {.labels = {{"pool", pool}}, .cpu = pool == "dear" ? "16" : "192"});
    kubectl({"annotate", "machinedeployment/" + pool,
             "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size=1",
             "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size=8"});
  }
  install();
  describePools("clusterAutoscaler: {{nodeGroup: MachineDeployment/default/{}}}");
  setCeiling(6);
  const auto tls = test::selfSigned(files, "expander");
  const Operator& replica = startOperator({"--expander-listen=:0", "--expander-key-file=" + tls.key,
                                           "--expander-cert-file=" + tls.certificate});
  createPod({.name = "train", .specPatch = R"({"containers": [{"name": "main", "image": "modelled",
                              "resources": {"limits": {"cpu": 8, "nvidia.com/gpu": 8}}}]})"});
  ASSERT_EVENTUALLY(autoscaler()["status"]["steering"].dump(), HasSubstr("Preferred"));

  const test::Process real({test::tool("cluster-autoscaler"), "--cloud-provider=clusterapi",
                            "--leader-elect=false", "--kubeconfig=" + plane.kubeconfig(),
                            "--scan-interval=1s", "--expander=grpc,least-waste",
                            fmt::format("--address=127.0.0.1:{}", test::freePort()),
                            "--grpc-expander-url=" + replica.endpoint("--expander-listen"),
                            "--grpc-expander-cert=" + tls.certificate});
  ASSERT_EVENTUALLY(pod("train")["spec"]["nodeName"].string(), "cheap-1") << real.log();
  EXPECT_THAT(clusterApi().resizes("dear"), IsEmpty());
}

}  // namespace
}  // namespace goodput::fleet
