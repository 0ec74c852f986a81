// How the operator shares nodes with people, other controllers and its own past.
#include <nlohmann/json.hpp>

#include <thread>

#include "health_fixture.h"
#include "kube/time.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

const NodeSpec kDegraded{.hardware = {.arrays = {RaidArray::memberFailed()}}};

using Safety = HealthTest;

TEST_F(Safety, ObservingIsTheDefaultAndLeavesNodesUntouched) {
  fleet.addNodes("gpu", 3, kDegraded);
  const auto versions = [&] {
    return kubectl({"get", "nodes", "-o=jsonpath={.items[*].metadata.resourceVersion}"});
  };
  const std::string before = versions();
  start();

  applyPolicy("h100", "{mode: null, budget: {maxTainted: 1}}");

  ASSERT_EVENTUALLY(count("h100", "heldByBudget"), 2);
  ASSERT_EVENTUALLY(count("h100", "faulty"), 3);
  EXPECT_EQ(count("h100", "tainted"), 0);
  fleet.awaitScrapes(kLongEnough);
  EXPECT_EQ(versions(), before);
}

TEST_F(Safety, EnforcingWithoutTheRightNamesTheValueThatGrantsIt) {
  fleet.addNode("gpu-0", kDegraded);
  install("");
  startOperator();
  applyPolicy();

  ASSERT_EVENTUALLY(condition(resource("nodehealthpolicies", "h100"), "Ready"),
                    AllOf(StartsWith("False"), HasSubstr("permissions.taint")));
  ASSERT_EVENTUALLY(count("h100", "faulty"), 1);
  EXPECT_THAT(taints(), IsEmpty());

  install("permissions: {taint: true}");
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  ASSERT_EVENTUALLY(condition(resource("nodehealthpolicies", "h100"), "Ready"), StartsWith("True"));
}

TEST_F(Safety, TheOldestOfTwoPoliciesWinsANode) {
  fleet.addNode("gpu-0", kDegraded);
  start();
  applyPolicy("h100", "{mode: Observe}");
  // Creation times have whole seconds, and the younger policy's name sorts first.
  std::this_thread::sleep_for(1s);
  applyPolicy("a-rival", "{nodeSelector: {matchLabels: {pool: h100}}}");

  const auto conflict = [&](const char* name) {
    return condition(resource("nodehealthpolicies", name), "Conflict");
  };
  ASSERT_EVENTUALLY(conflict("a-rival"), AllOf(StartsWith("True"), HasSubstr("h100")));
  ASSERT_EVENTUALLY(count("h100", "faulty"), 1);
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(conflict("h100"), Not(StartsWith("True")));
  EXPECT_THAT(taints(), IsEmpty());

  kubectl({"delete", "nodehealthpolicy/h100"});
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  ASSERT_EVENTUALLY(conflict("a-rival"), Not(StartsWith("True")));
}

TEST_F(Safety, APersonCanRemoveSnoozeOrRefuseATaint) {
  NodeSpec ignored = kDegraded;
  ignored.annotations = {{"goodput.dev/ignore", "true"}};
  NodeSpec snoozed = kDegraded;
  snoozed.annotations = {{"goodput.dev/snooze-until", kube::formatTime(kube::wallClock() + 1h)}};
  fleet.addNode("ignored", ignored);
  fleet.addNode("snoozed", snoozed);
  fleet.addNode("overruled", kDegraded);
  start();
  applyPolicy();
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("overruled")));

  const auto removedAt = kube::wallClock();
  kubectl({"taint", "node", "overruled", std::string(kTaintKey) + "-"});
  const auto snoozeEnd = [&] {
    return kube::parseTime(
        node("overruled")["metadata"]["annotations"]["goodput.dev/snooze-until"].text());
  };
  ASSERT_EVENTUALLY(snoozeEnd(), Optional(AllOf(Gt(removedAt + 59min), Lt(removedAt + 70min))));
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(), IsEmpty());

  kubectl({"annotate", "node", "ignored", "goodput.dev/ignore-"});
  kubectl({"annotate", "node", "snoozed", "--overwrite",
           "goodput.dev/snooze-until=" + kube::formatTime(kube::wallClock() + 2s)});
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("ignored"), Key("snoozed")));
}

TEST_F(Safety, ATaintGoesAtOnceWhenItsPolicyNoLongerStandsBehindIt) {
  const std::vector<std::string> names{"deleted", "observing", "relabelled"};
  start();
  for (const auto& name : names) {
    fleet.addNode(name, {.labels = {{"pool", name}}, .hardware = kDegraded.hardware});
    applyPolicy(name, "{rules: null}");
  }
  // The same key without our annotation is somebody else's taint.
  fleet.addNode("foreign", {.labels = {{"pool", "deleted"}}, .taints = {{kTaintKey, "ByHand"}}});
  ASSERT_EVENTUALLY(taints(), SizeIs(4));

  kubectl({"delete", "nodehealthpolicy/deleted"});
  applyPolicy("observing", "{mode: Observe, rules: null}");
  kubectl({"label", "node/relabelled", "pool=other", "--overwrite"});

  for (const auto& name : names) ASSERT_EVENTUALLY(marks(name), IsEmpty()) << name;
  EXPECT_THAT(taints(), ElementsAre(Pair("foreign", "ByHand:NoSchedule")));
}

TEST_F(Safety, ARepeatOffenderWaitsTwiceAsLongForRelease) {
  fleet.addNode("gpu-0", kDegraded);
  start();
  applyPolicy();
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  fleet.setArray("gpu-0", {});
  ASSERT_EVENTUALLY(taints(), IsEmpty());

  applyPolicy("h100", "{rules: [{check: RaidDegraded, clearAfter: 1h}]}");
  fleet.setArray("gpu-0", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  fleet.setArray("gpu-0", {});

  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["taint"]["message"].string(),
                    HasSubstr("if that lasts 2h"));
}

TEST_F(Safety, OthersTaintsSurviveConcurrentWrites) {
  fleet.addNode("gpu-0", {.taints = {{"example.com/rival-0"}}});
  start();
  applyPolicy("h100",
              "{budget: {maxNewPerMinute: 100}, rules: [{check: RaidDegraded, clearAfter: 0s}]}");

  std::atomic<int> written = 1;
  // In bursts: a rival that never rests for as long as a read and a write take always wins.
  const auto pause = [&] { return written % 25 == 0 ? 1000ms : 40ms; };
  std::jthread rival([&](std::stop_token stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(pause())) {
      const Json taint{{"key", fmt::format("example.com/rival-{}", written++)},
                       {"effect", "NoSchedule"}};
      client.patch(kNodes.path({}, "gpu-0"), kube::PatchType::Json,
                   Json::array({{{"op", "add"}, {"path", "/spec/taints/-"}, {"value", taint}}}));
    }
  });
  for (int round = 0; round < 5; ++round) {
    fleet.setArray("gpu-0", RaidArray::memberFailed());
    ASSERT_EVENTUALLY(taints(), SizeIs(1));
    fleet.setArray("gpu-0", {});
    ASSERT_EVENTUALLY(taints(), IsEmpty());
  }
  rival = {};

  EXPECT_GT(written, 1);
  EXPECT_EQ(node("gpu-0")["spec"]["taints"].items().size(), written);
}

TEST_F(Safety, ARestartOrAFailoverLosesNoTimer) {
  fleet.addNode("mended", kDegraded);
  fleet.addNode("warming", {.hardware = {.gpuClockEvents = 0x20}});
  install(std::string(kAllPermissions) + "leaseDuration: 8s");
  Operator& first = startOperator();
  applyPolicy("h100",
              "{rules: [{check: RaidDegraded, clearAfter: 1h}, {check: GpuThermal, for: 1h}]}");
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("mended")));
  fleet.setArray("mended", {});
  ASSERT_EVENTUALLY(check("mended", "RaidDegraded"), StartsWith("Healthy"));
  ASSERT_EVENTUALLY(check("warming", "GpuThermal"), StartsWith("Faulty"));
  const auto timers = [&] {
    return std::pair(checkField("mended", "RaidDegraded", "since"),
                     checkField("warming", "GpuThermal", "since"));
  };
  const auto before = timers();
  // A new node gets its report from whoever leads now, after that has judged the others.
  const auto awaitLeader = [&](const std::string& witness) {
    fleet.addNode(witness);
    ASSERT_EVENTUALLY(check(witness, "RaidDegraded"), StartsWith("Healthy"));
    fleet.awaitScrapes(kLongEnough);
  };

  EXPECT_EQ(first.stop(), 0);
  first.start();
  awaitLeader("after-restart");
  EXPECT_EQ(timers(), before);

  startOperator();
  first.kill();
  awaitLeader("after-failover");
  EXPECT_EQ(timers(), before);
  EXPECT_THAT(taints(), ElementsAre(Key("mended")));
}

TEST_F(Safety, AnOlderCrdIsReportedAndCostsOnlyTheFieldsThatItLacks) {
  fleet.addNode("gpu-0", kDegraded);
  install();
  const auto dropFromStatus = [&](const std::string& plural, const std::string& field) {
    const Json removal{
        {"op", "remove"},
        {"path", "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/" + field}};
    kubectl({"patch", "crd", plural + ".goodput.dev", "--type=json", "-p",
             Json::array({removal}).dump()});
  };
  dropFromStatus("gpupools", "economics/properties/idleHourlyCost");
  dropFromStatus("nodereports", "nodeUID");
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 3600}}
)");
  const Operator& replica = startOperator();
  const auto cost = [&] {
    return resource("gpupools", "h100")["status"]["totals"]["cost"].number();
  };

  for (const char* field : {"status.economics.idleHourlyCost", "status.nodeUID"}) {
    ASSERT_EVENTUALLY(replica.log(),
                      ContainsRegex(fmt::format("CRD is older.*unknown field .{}", field)));
  }
  ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), StartsWith("Faulty"));
  ASSERT_EVENTUALLY(cost(), Optional(Gt(3)));
  const auto before = cost();

  kubectl({"apply", "-f", test::sourcePath("crds")});
  ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["economics"]["idleHourlyCost"].number(),
                    Optional(3600));
  EXPECT_GE(cost(), before);
}

TEST_F(Safety, ABadResourceIsRefusedOrExplainedAndStopsNoOther) {
  fleet.addNode("gpu-0", kDegraded);
  start();
  const auto refusal = [&](const char* kind, const char* spec) {
    return plane
        .kubectl(
            {"apply", "-f", "-"},
            fmt::format(
                "apiVersion: goodput.dev/v1alpha1\nkind: {}\nmetadata: {{name: bad}}\nspec: {}",
                kind, spec))
        .err;
  };
  const auto policyRefusal = [&](const std::string& field) {
    return refusal("NodeHealthPolicy",
                   ("{nodeSelector: {matchLabels: {a: b}}, " + field + "}").c_str());
  };

  EXPECT_THAT(refusal("NodeHealthPolicy", "{nodeSelector: {}}"), HasSubstr("nodeSelector"));
  EXPECT_THAT(policyRefusal("mode: enforce"), HasSubstr("mode"));
  EXPECT_THAT(policyRefusal("rules: [{check: RaidDegraded, for: soon}]"), HasSubstr("for"));
  EXPECT_THAT(policyRefusal("rules: [{check: RaidDegraded, effect: NoExecute}]"),
              HasSubstr("effect"));
  EXPECT_THAT(policyRefusal("budget: {maxTainted: 150%}"), HasSubstr("maxTainted"));
  EXPECT_THAT(refusal("StorageTier", "{price: {perNodeHourly: -1}}"), HasSubstr("perNodeHourly"));
  EXPECT_THAT(refusal("GPUPool",
                      "{nodeSelector: {matchLabels: {a: b}}, price: {nodeHourly: 1}, "
                      "scaling: {minNodes: 3, maxNodes: 2, clusterAPI: {namespace: a, name: b}}}"),
              HasSubstr("minNodes"));

  EXPECT_EQ(refusal("GPUPool",
                    "{nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}, "
                    "storageTier: absent}"),
            "");
  applyPolicy();
  ASSERT_EVENTUALLY(condition(resource("gpupools", "bad"), "Ready"),
                    AllOf(StartsWith("False"), HasSubstr("absent")));
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
}

}  // namespace
}  // namespace goodput::fleet
