// The stop switch, as its user works it: the plugin, and the operator as the chart runs it.
#include <fmt/core.h>

#include "../../cli/plugin.h"
#include "fleet/fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;
using cli::expectRefusal;
using cli::says;

constexpr auto kPolicy = R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  budget: {maxTainted: 100%}
  rules: [{check: RaidDegraded, clearAfter: 1s}]
)";

/// Scrapes enough for any decision to have been carried out.
constexpr int kLongEnough = 8;

class Pausing : public ClusterTest {
 protected:
  explicit Pausing(test::ControlPlaneOptions options = {}) : ClusterTest(std::move(options)) {}

  test::Result run(const test::Arguments& arguments) const {
    return cli::plugin(test::joined({"--kubeconfig", plane.kubeconfig()}, arguments));
  }
  std::string screen(const test::Arguments& arguments) const {
    return cli::screenOf(run(arguments));
  }
  json::Document data(const test::Arguments& arguments) const {
    return json::Document(run(test::joined(arguments, {"-o", "json"})).checked());
  }

  /// Two nodes, of which the first is tainted.
  Operator& startWithATaint() {
    fleet.addNodes("gpu", 2);
    fleet.setArray("gpu-0", RaidArray::memberFailed());
    install();
    apply(kPolicy);
    Operator& replica = startOperator();
    EXPECT_TRUE(test::eventually([&] { return taints().contains("gpu-0"); }));
    return replica;
  }

  /// Returns once the operator has seen it.
  void pause(const Operator& replica, const test::Arguments& flags = {}) const {
    run(test::joined({"pause"}, flags)).checked();
    ASSERT_EVENTUALLY(replica.fetch("/metrics"), HasSubstr("\ngoodput_paused 1"));
  }

  std::string readiness() { return condition(resource("nodehealthpolicies", "gpu"), "Ready"); }
};

TEST_F(Pausing, AddsNoTaintEvenAfterARestartAndStillLiftsAndReports) {
  Operator& replica = startWithATaint();
  pause(replica, {"--reason", "a wrong threshold"});
  fleet.setArray("gpu-1", RaidArray::memberFailed());

  ASSERT_EVENTUALLY(resource("nodereports", "gpu-1")["status"]["taint"].dump(),
                    says("Exempt", "RaidDegraded", "Goodput is paused (a wrong threshold)."));
  ASSERT_EVENTUALLY(readiness(), "True/Paused: Goodput is paused (a wrong threshold).");
  ASSERT_EVENTUALLY(screen({"status"}), says("Goodput is paused (a wrong threshold).", "2 faulty"));
  EXPECT_THAT(screen({"explain", "node/gpu-1"}), says("Goodput is paused"));
  EXPECT_THAT(replica.fetch("/metrics"),
              AllOf(HasSubstr(R"(goodput_pause_start_timestamp_seconds{pause="fleet"})"),
                    Not(HasSubstr("goodput_pause_end"))));

  replica.stop();
  replica.start();
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(), ElementsAre(Key("gpu-0")));

  fleet.change("gpu-0", [](Hardware& hardware) { hardware.arrays = {RaidArray{}}; });
  ASSERT_EVENTUALLY(taints(), IsEmpty());

  EXPECT_THAT(screen({"resume"}), says("pause/fleet deleted", "no longer paused"));
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-1")));
  ASSERT_EVENTUALLY(readiness(), StartsWith("True/Enforcing"));
  EXPECT_THAT(replica.fetch("/metrics"), HasSubstr("\ngoodput_paused 0"));
}

TEST_F(Pausing, UntaintLiftsWhatStandsUntilThePauseRunsOut) {
  const Operator& replica = startWithATaint();
  pause(replica, {"--untaint"});
  ASSERT_EVENTUALLY(taints(), IsEmpty());
  ASSERT_EVENTUALLY(events("gpu-0"), Contains(StartsWith("Released: Goodput is paused.")));
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(), IsEmpty());

  run({"pause", "--for", "1s"}).checked();
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-0")));
  EXPECT_TRUE(resource("pauses", "fleet").root());
  EXPECT_FALSE(data({"status"})["paused"].flag(true));
}

TEST_F(Pausing, WaitsForNoSample) {
  startWithATaint().stop();
  install(std::string(kAllPermissions) + "interval: 60m");
  startOperator();
  ASSERT_EVENTUALLY(readiness(), StartsWith("True/Enforcing"));

  run({"pause", "--untaint"}).checked();
  ASSERT_EVENTUALLY(taints(), IsEmpty());
  ASSERT_EVENTUALLY(readiness(), StartsWith("True/Paused"));
  run({"pause", "--for", "2s"}).checked();
  ASSERT_EVENTUALLY(readiness(), StartsWith("True/Enforcing"));
}

TEST_F(Pausing, TheWebhookGatesNoPodMeanwhile) {
  install("admission: {enabled: true}");
  const Operator& replica = startOperator();
  routeWebhookTo(replica);
  kubectl({"label", "namespace", "default", "goodput.dev/admission=enabled"});
  const auto gatesOfANewPod = [&] {
    return plane
        .kubectl({"create", "--dry-run=server", "-o=jsonpath={.spec.schedulingGates}", "-f", "-"},
                 podManifest({.name = "probe"}))
        .checked();
  };
  ASSERT_EVENTUALLY(gatesOfANewPod(), HasSubstr("goodput.dev/admission"));
  // From here on, a call that fails or an answer that is malformed refuses the pod.
  kubectl({"patch", "mutatingwebhookconfiguration", "goodput-admission", "--type=json", "-p",
           R"([{"op": "add", "path": "/webhooks/0/failurePolicy", "value": "Fail"},
               {"op": "add", "path": "/webhooks/0/timeoutSeconds", "value": 30}])"});

  pause(replica);
  EXPECT_EQ(gatesOfANewPod(), "");
  run({"resume"}).checked();
  ASSERT_EVENTUALLY(gatesOfANewPod(), HasSubstr("goodput.dev/admission"));
}

TEST_F(Pausing, ANewNodeStartsColdAndNoPrefetchDepthChanges) {
  kubectl({"create", "namespace", "node-jobs"});
  install("{permissions: {prefetch: true}, jobs: {namespace: node-jobs}}");
  kubectl({"apply", "-f", test::sourcePath("examples/warmup/gcsfuse.yaml")});
  pause(startOperator());

  fleet.addNode(
      "gpu-0",
      {.taints = {{"startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming"}},
       .hardware = {
           .nodeExporterLines =
               "goodput_probe_read_latency_seconds{path=\"/data\",quantile=\"0.99\"} 0.9\n"}});
  createPod({.name = "loader",
             .node = "gpu-0",
             .annotations = {{"goodput.dev/tune-prefetch", "true"},
                             {"goodput.dev/step-seconds", "0.2"}}});
  const auto depth = [&] {
    return pod("loader")["metadata"]["annotations"]["goodput.dev/prefetch-batches"].string();
  };

  ASSERT_EVENTUALLY(events("gpu-0"), Contains("WarmupSkipped: Goodput is paused."));
  EXPECT_THAT(node("gpu-0")["spec"]["taints"].dump(), Not(HasSubstr("goodput")));
  fleet.awaitScrapes(kLongEnough);
  EXPECT_EQ(kubectl({"get", "jobs", "-A", "-o=name"}), "");
  EXPECT_EQ(depth(), "");
  run({"resume"}).checked();
  ASSERT_EVENTUALLY(depth(), "6");
}

TEST_F(Pausing, AWorkloadAutoscalerSaysWhatItWouldDo) {
  install();
  run({"pause"}).checked();
  kubectl({"create", "deployment", "rag", "--image=modelled", "--replicas=1"});
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: WorkloadAutoscaler
metadata: {name: rag}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rag}
  mode: Enforce
  minReplicas: 3
  maxReplicas: 8
)");
  const Operator& replica = startOperator();
  const auto replicas = [&] {
    return kubectl({"get", "deployment/rag", "-o=jsonpath={.spec.replicas}"});
  };

  ASSERT_EVENTUALLY(resource("workloadautoscalers", "rag", "default")["status"]["decision"].dump(),
                    says("Hold", R"("Paused")", "The count would go to 3. Goodput is paused."));
  ASSERT_EVENTUALLY(replica.fetch("/metrics"), HasSubstr(R"(autoscaler="rag"} 1)"));
  EXPECT_EQ(replicas(), "1");
  run({"resume"}).checked();
  ASSERT_EVENTUALLY(replicas(), "3");
}

TEST_F(Pausing, TheCommandsMakeChangeShowAndDeleteIt) {
  expectRefusal(run({"pause"}), 1, "Goodput is not installed");
  install();
  EXPECT_THAT(screen({"resume"}), says("Goodput was not paused."));
  expectRefusal(run({"pause", "--for", "soon"}), 2, "--for: \"soon\" is not a duration");
  expectRefusal(run({"pause", "-n", "ml"}), 2, "a pause covers the whole cluster");
  expectRefusal(run({"pause", "--reason", std::string(257, 'x')}), 2, "at most 256 characters");
  EXPECT_EQ(kubectl({"get", "pauses", "-o=name"}), "");

  const auto made = run({"pause", "--for", "2h", "--reason", "a\x1b[2Jdrill", "--release"});
  EXPECT_THAT(cli::screenOf(made), says("paused (a [2Jdrill)", "ends in ", "held workloads"));
  EXPECT_THAT(made.err, says("no operator is running"));
  const auto status = data({"status"});
  EXPECT_TRUE(status["paused"].flag());
  EXPECT_THAT(status["pauses"].dump(),
              says(R"("name":"fleet")", R"("release":true)", R"("until":"2)", R"("since":"2)"));
  EXPECT_THAT(screen({"doctor"}), says("Suggestion Goodput is paused", "kubectl goodput resume"));

  const auto uid = [&] { return resource("pauses", "fleet")["metadata"]["uid"].string(); };
  const std::string first = uid();
  EXPECT_THAT(screen({"pause", "--untaint"}),
              AllOf(says("drill", "has no end", "lifts the taints"), Not(says("held workloads"))));
  EXPECT_EQ(uid(), first);
  EXPECT_THAT(screen({"doctor"}), says("Problem Goodput is paused"));

  kubectl({"patch", "pause/fleet", "--type=merge", "-p", "spec: {until: '2020-01-01T00:00:00Z'}"});
  EXPECT_THAT(screen({"status"}), Not(says("paused")));
  EXPECT_THAT(screen({"pause"}), Not(says("drill")));
  EXPECT_NE(uid(), first);

  apply("apiVersion: goodput.dev/v1alpha1\nkind: Pause\nmetadata: {name: by-hand}");
  EXPECT_THAT(screen({"status"}), says("The Pause by-hand", "The Pause fleet"));
  EXPECT_THAT(data({"resume"})["deleted"].strings(), ElementsAre("by-hand", "fleet"));
  EXPECT_FALSE(data({"status"})["paused"].flag(true));
}

TEST_F(Pausing, WithoutItsCrdTheOperatorWorksAndSaysSo) {
  fleet.addNode("gpu-0", {.hardware = {.arrays = {RaidArray::memberFailed()}}});
  install();
  kubectl({"delete", "crd", "pauses.goodput.dev"});
  apply(kPolicy);
  const Operator& replica = startOperator();

  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  EXPECT_THAT(replica.log(), says("resource=pauses", "is its CRD installed?"));
  expectRefusal(run({"pause"}), 1, "too old to be paused");
  EXPECT_THAT(screen({"doctor"}), says("cannot be paused"));
  EXPECT_THAT(screen({"status"}), Not(says("paused")));

  install();
  run({"pause", "--untaint"}).checked();
  ASSERT_EVENTUALLY(taints(), IsEmpty());
}

TEST_F(Pausing, WithoutTheRightToReadItTheOperatorDoesNothingAndSaysWhy) {
  fleet.addNode("gpu-0", {.hardware = {.arrays = {RaidArray::memberFailed()}}});
  install();
  apply(kPolicy);
  std::string role = kubectl({"get", "clusterrole/goodput", "-o=yaml"});
  constexpr std::string_view entry = "  - pauses\n";
  plane.kubectl({"replace", "-f", "-"}, role.erase(role.find(entry), entry.size())).checked();
  ASSERT_EVENTUALLY(plane
                        .kubectl({"auth", "can-i", "list", "pauses", "-A",
                                  "--as=system:serviceaccount:goodput-system:goodput"})
                        .out,
                    StartsWith("no"));
  const test::Process replica(
      {test::program("goodput-operator"), "--listen=127.0.0.1:0", "--namespace=goodput-system",
       fmt::format("--scrape=monitoring/app.kubernetes.io/name=prometheus-node-exporter:{}",
                   fleet.nodeExporterPort()),
       "--interval=500ms", "--kubeconfig=" + plane.kubeconfigFor(kNamespace, "goodput")});

  ASSERT_EVENTUALLY(replica.log(), says("not ready waitingFor=\"pauses: ", "forbidden", "RBAC"));
  EXPECT_THAT(taints(), IsEmpty());

  kubectl({"create", "clusterrole", "pauses", "--verb=list,watch", "--resource=pauses"});
  kubectl({"create", "clusterrolebinding", "pauses", "--clusterrole=pauses",
           "--serviceaccount=goodput-system:goodput"});
  ASSERT_EVENTUALLY(taints(), SizeIs(1)) << replica.log();
}

class PausingWithPods : public Pausing {
 protected:
  PausingWithPods() : Pausing({.scheduler = true, .controllerManager = true}) {}
};

TEST_F(PausingWithPods, AnUninstallStillCleansUpAndTheNextInstallIsPaused) {
  pause(startWithATaint());

  uninstall();
  EXPECT_THAT(taints(), IsEmpty());

  install();
  startOperator();
  fleet.awaitScrapes(kLongEnough);
  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["taint"]["state"].string(),
                    "Exempt");
  EXPECT_THAT(taints(), IsEmpty());
}

}  // namespace
}  // namespace goodput::fleet
