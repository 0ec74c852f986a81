// Installing, the webhook, upgrading and uninstalling.
#include <fmt/core.h>

#include "fixture.h"
#include "fleet/cluster.h"
#include "support/paths.h"

namespace goodput::node {
namespace {

using namespace testing;

struct Chart : NodeTest {
  static void removeEveryTrace() {
    uninstall();
    kubectl({"delete", "crds", "--all"});
  }

  static std::string gatesOf(const std::string& job) {
    return podOf(job)["spec"]["schedulingGates"].dump();
  }

  /// Returns once the API server's calls reach the webhook, which fails open until then.
  static void enableGate() {
    kubectl({"label", "namespace", "default", "goodput.dev/admission=enabled"});
    const test::Arguments dryRun{"create", "--dry-run=server", "-o=json", "-f", "-"};
    ASSERT_EVENTUALLY(bed().plane().kubectl(dryRun, fleet::podManifest({.name = "probe"})).out,
                      HasSubstr("goodput.dev/admission"));
  }

  /// The pool's next node would come from Cluster Autoscaler, which need not be there to be
  /// steered.
  static void applyAutoscaler(double ceiling) {
    applyPool("scaling: {maxNodes: 2, clusterAutoscaler: {nodeGroup: h100}}");
    apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {{name: training}}
spec: {{pools: [h100], mode: Enforce, maxCostPerProductiveGPUHour: {}}}
)",
                      ceiling));
    ASSERT_EVENTUALLY(fleet::condition(resource("poolautoscalers", "training"), "Ready"),
                      StartsWith("True"));
  }

  /// "ACTION/REASON since TIME" for the one workload that waits.
  static std::string decision() {
    const auto autoscaler = resource("poolautoscalers", "training");
    for (const auto each : autoscaler["status"]["decisions"].items()) {
      if (!each["workload"]) continue;
      return fmt::format("{}/{} since {}", each["action"].text(), each["reason"].text(),
                         each["since"].text());
    }
    return {};
  }

  /// `train` has the GPU, and a further node for `next` would cost too much.
  static void holdASecondJob() {
    start({});
    ASSERT_NO_FATAL_FAILURE(enableGate());
    ASSERT_NO_FATAL_FAILURE(applyAutoscaler(6));
    submit({.name = "next"});
    ASSERT_EVENTUALLY(decision(), StartsWith("Hold/AboveCeiling"));
    ASSERT_THAT(gatesOf("next"), HasSubstr("goodput.dev/admission"));
  }

  static void taintTheNode() {
    applyPolicy();
    machine().failMember();
    ASSERT_EVENTUALLY(taint(), "RaidDegraded:NoSchedule");
  }

  static std::vector<std::string> problems() {
    std::vector<std::string> messages;
    const json::Document checkup(goodput({"doctor", "-o", "json"}));
    for (const auto finding : checkup["findings"].items()) {
      if (finding["severity"].text() == "Problem") messages.push_back(finding["message"].string());
    }
    return messages;
  }

  static double total(const char* name) {
    return resource("gpupools", "h100")["status"]["totals"][name].number().value_or(0);
  }
};

TEST_F(Chart, InstalledAsTheReadmeSaysItMeasuresAJobAndDoctorFindsNoProblem) {
  removeEveryTrace();
  install("");
  apply(goodput({"init", "--node-price", "32"}));
  start({});

  const auto bill = [] {
    const json::Document sheet(goodput({"cost", "--since=1d", "--by=workload", "-o=json"}));
    const auto rows = sheet["items"].items();
    return rows.empty() ? std::nullopt : rows.front()["productiveGPUHours"].number();
  };
  ASSERT_EVENTUALLY(bill(), Optional(Gt(0)));
  ASSERT_EVENTUALLY(problems(), IsEmpty());
  EXPECT_THAT(goodput({"status"}), HasSubstr("32.00 an hour"));
  const std::string identities = machine().run(
      "for pid in $(pidof goodput-operator goodput-agent); do stat -c %u:%g /proc/$pid; done");
  EXPECT_EQ(identities, "65532:65532\n65532:65532\n65532:65532\n");
}

TEST_F(Chart, WithTheAgentTurnedOffTaintsStillComeAndDoctorDoesNotDenyIt) {
  install();
  applyPool();
  applyPolicy();
  // With stock flags, node_exporter does not give what this check needs.
  ASSERT_EVENTUALLY(finding("DirtyThrottle"), StartsWith("Healthy"));

  install(std::string(kEnforcing) + "agent: {enabled: false}");
  ASSERT_NO_FATAL_FAILURE(taintTheNode());
  ASSERT_EVENTUALLY(finding("DirtyThrottle"), StartsWith("Unknown/NoSignal"));
  EXPECT_THAT(goodput({"doctor", "-o", "json"}),
              AllOf(ContainsRegex("lost their signal: [A-Za-z, ]*DirtyThrottle"),
                    Not(HasSubstr("Telemetry has stopped"))));
}

TEST_F(Chart, TheWebhookGatesAPodAndTheOperatorLetsItRunOnceItIsWorthIt) {
  install();
  ASSERT_NO_FATAL_FAILURE(holdASecondJob());

  ASSERT_NO_FATAL_FAILURE(applyAutoscaler(1000));
  ASSERT_EVENTUALLY(gatesOf("next"), "null");

  // No further node comes, so the pod needs the first job's GPU.
  kubectl({"delete", "job", "train"});
  ASSERT_EVENTUALLY(timing("next").steps, Gt(0));
}

TEST_F(Chart, AnUpgradeFromTheLastReleaseKeepsTaintsHoldsAndTotals) {
  if (!Release::last()) GTEST_SKIP() << "needs the last release in the checkout's history";
  removeEveryTrace();
  install(kEnforcing, *Release::last());
  ASSERT_NO_FATAL_FAILURE(holdASecondJob());
  ASSERT_NO_FATAL_FAILURE(taintTheNode());
  ASSERT_EVENTUALLY(total("productiveCost"), Gt(0));
  const auto since = [] {
    return resource("gpupools", "h100")["status"]["totals"]["since"].dump();
  };
  const auto expanderCa = [] {
    return kubectl(
        {"get", "configmap/goodput-expander", "-n", "kube-system", "-o=jsonpath={.data}"});
  };
  const std::string ca = expanderCa();
  const std::string hold = decision();
  const std::string totalsSince = since();
  const double productiveCost = total("productiveCost");
  // A watch sees every version of the Node, and so a taint that is gone for a moment.
  const test::Process watch({"kubectl", "--kubeconfig", bed().plane().kubeconfig(), "get", "node",
                             kNode, "--watch", R"(-o=jsonpath=<{.spec.taints[*].value}>{"\n"})"});
  ASSERT_EVENTUALLY(watch.out(), Not(IsEmpty()));

  install();
  EXPECT_GE(total("productiveCost"), productiveCost);
  // Ten seconds of the node's price, booked by the new leader.
  const double cost = total("cost");
  ASSERT_EVENTUALLY(total("cost"), Gt(cost + 100.0 / 360));

  EXPECT_EQ(since(), totalsSince);
  ASSERT_EVENTUALLY(decision(), hold);
  EXPECT_THAT(gatesOf("next"), HasSubstr("goodput.dev/admission"));
  EXPECT_THAT(watch.out(), MatchesRegex("(<RaidDegraded>\n)+"));
  EXPECT_EQ(expanderCa(), ca);
  ASSERT_NO_FATAL_FAILURE(enableGate());

  // The new operator knows the taint for its own.
  applyPolicy("[{check: RaidDegraded, clearAfter: 1s}]");
  machine().replaceMember();
  ASSERT_EVENTUALLY(taint(), "");
}

TEST_F(Chart, AnUninstallLeavesNothingButTheCrdsAndTheirResources) {
  install();
  ASSERT_NO_FATAL_FAILURE(holdASecondJob());
  ASSERT_NO_FATAL_FAILURE(taintTheNode());
  ASSERT_EVENTUALLY(fleet::condition(node(), "GoodputRaidDegraded"), StartsWith("True"));

  uninstall();

  EXPECT_EQ(gatesOf("next"), "null");
  const auto marks = [] {
    const auto stored = node();
    return stored["metadata"]["annotations"].dump() + stored["metadata"]["labels"].dump() +
           stored["spec"].dump() + stored["status"]["conditions"].dump();
  };
  EXPECT_THAT(marks(), Not(ContainsRegex("[Gg]oodput")));
  const auto objects = [] {
    return kubectl({"get", "-A", "-o=name",
                    "all,secrets,configmaps,serviceaccounts,leases,poddisruptionbudgets,roles,"
                    "rolebindings,clusterroles,clusterrolebindings,mutatingwebhookconfigurations,"
                    "validatingadmissionpolicies,validatingadmissionpolicybindings"});
  };
  ASSERT_EVENTUALLY(objects(), Not(HasSubstr("goodput")));
  ASSERT_EVENTUALLY(machine().run("pidof goodput-operator goodput-agent || true"), "");
  EXPECT_THAT(marks(), Not(ContainsRegex("[Gg]oodput"))) << "once the last operator has ended";
}

}  // namespace
}  // namespace goodput::node
