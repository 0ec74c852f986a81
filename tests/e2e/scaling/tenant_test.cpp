// The queue as a job's owner meets it, with the built-in role `view` in one namespace and no more.
#include <fmt/core.h>

#include <numeric>
#include <thread>

#include "../../cli/plugin.h"
#include "kueue.h"
#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;
using cli::says;
using cli::squeezed;

class Tenant : public ScalingTest {
 protected:
  /// The tenant has `default`, and somebody else `rival`. Every job is above the ceiling.
  Operator& start() {
    Operator& replica = startWithGate();
    kubectl({"create", "serviceaccount", "tenant"});
    kubectl({"create", "rolebinding", "tenant", "--clusterrole=view",
             "--serviceaccount=default:tenant"});
    kubeconfig_ = plane.kubeconfigFor("default", "tenant");
    kubectl({"create", "namespace", "rival"});
    kubectl({"label", "namespace", "rival", "goodput.dev/admission=enabled"});
    applyTier("standard", 0.10);
    addPool({.nodes = 2});
    setCeiling(1);
    return replica;
  }

  void setCeiling(int ceiling) {
    applyAutoscaler(
        {"h100"}, fmt::format(R"({{"maxCostPerProductiveGPUHour": {}, "window": "1h"}})", ceiling));
  }

  test::Result asTenant(const test::Arguments& arguments) const {
    return cli::plugin(test::joined({"--kubeconfig", kubeconfig_}, arguments));
  }
  std::string tenantsKubectl(const test::Arguments& arguments) const {
    return kubectl(test::joined({"--as=system:serviceaccount:default:tenant"}, arguments));
  }
  std::string queueReports() const { return kubectl({"get", "queuereports", "-A", "-o=name"}); }

 private:
  std::string kubeconfig_;
};

TEST_F(Tenant, LearnsTheReasonThePlaceTheTimeAndWhatToChangeButNothingOfOthers) {
  start();
  createJob({.name = "secret", .ns = "rival"}, 1);
  ASSERT_EVENTUALLY(events("training"), Contains(HasSubstr("Job rival/secret")));
  createJob({"mine"}, 1);
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/mine"}).out), says("Position 2"));

  const test::Result explained = asTenant({"explain", "job/mine"});
  EXPECT_THAT(
      cli::screenOf(explained),
      AllOf(says("Hold: AboveCeiling", "Autoscaler training Began", "Position 2 in the queue cost",
                 "Starts by 20", "above the ceiling of 1.00", "What to do Keep its GPUs busier",
                 "goodput.dev/progress-metric"),
            Not(says("Nothing yet"))));
  EXPECT_THAT(explained.err, says("you may not list leases,"));
  EXPECT_THAT(cli::screenOf(asTenant({"queue"})),
              ContainsRegex("In the namespace default.* STARTS BY training cost 2 Job default/mine "
                            "AboveCeiling [0-9ms]+ in [0-9hms]+ What to do about AboveCeiling"));
  const std::string json = asTenant({"queue", "-o", "json"}).checked();
  EXPECT_THAT(json, says("\"enforced\": true", "\"position\": 2", "\"startsBy\"", "\"advice\""));

  EXPECT_THAT(json + tenantsKubectl({"get", "queuereports,workloadreports,events", "-o=yaml"}),
              AllOf(says("mine"), Not(AnyOf(says("secret"), says("rival")))));
  EXPECT_THAT(kubectl({"describe", "poolautoscaler", "training"}), says("Job rival/secret: "));
  EXPECT_THAT(kubectl({"events", "-n", "kube-system", "--for", "poolautoscaler/training"}),
              says("Job rival/secret: "));
  for (const test::Arguments& beyond : std::vector<test::Arguments>{
           {"queue", "-A"}, {"queue", "-n", "rival"}, {"explain", "job/secret", "-n", "rival"}}) {
    cli::expectRefusal(asTenant(beyond), 1, "forbidden");
  }

  kubectl({"delete", "job", "secret", "-n", "rival", "--cascade=foreground"});
  ASSERT_EVENTUALLY(squeezed(asTenant({"queue"}).out), says("cost 1 Job default/mine"));
  plugin({"pause"});
  ASSERT_EVENTUALLY(squeezed(asTenant({"queue"}).out), StartsWith("Goodput is paused."));
  plugin({"resume"});

  setCeiling(6);
  ASSERT_EVENTUALLY(queueReports(), "");
  EXPECT_THAT(asTenant({"queue"}).checked(), says("No workload is held in the namespace default"));
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/mine"}).out),
                    says("1 pod running", "32.10 an hour"));
  EXPECT_THAT(asTenant({"explain", "job/mine"}).err, says("nodereports"));

  kubectl({"delete", "rolebinding", "tenant"});
  kubectl({"create", "role", "own", "--verb=get,list", "--resource=pods,workloadreports"});
  kubectl({"create", "rolebinding", "own", "--role=own", "--serviceaccount=default:tenant"});
  ASSERT_EVENTUALLY(asTenant({"explain", "job/mine"}).err, says("may not list queuereports"));
  EXPECT_THAT(asTenant({"explain", "job/mine"}).checked(), says("32.10 an hour"));
}

TEST_F(Tenant, LearnsWhatAFullTierCostsOneJobAndThatItHoldsTheNext) {
  start();
  fleet.setTier("standard", {.sharedMBps = 8000});
  applyTier("standard", 0.10, "sharedMBps: 8000");
  applyAutoscaler({"h100"});
  fleet.setWorkload("pretrain", {.readMBps = 12'000});
  createJob({"pretrain"}, 1);
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/pretrain"}).out),
                    says("32.10 an hour", "RemoteStorageSlow"));
  fleet.awaitScrapes(10);

  createJob({"finetune"}, 1);
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/finetune"}).out),
                    says("Hold: StorageBound", "goodput.dev/read-mbps"));
  EXPECT_THAT(asTenant({"explain", "job/finetune"}).err, says("storagetiers"));
  EXPECT_THAT(asTenant({"queue"}).checked(), says("What to do about StorageBound"));
  EXPECT_THAT(asTenant({"cost", "--by", "workload"}).checked(), says("Job/pretrain"));
}

TEST_F(Tenant, LearnsOfAJobThatWaitsInKueueWithNoPods) {
  start();
  Kueue kueue(*this, 8);
  kueue.submit({"mine"});
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/mine"}).out),
                    says("Hold: AboveCeiling", "Position 1", "Starts by 20", "What to do"));
  EXPECT_EQ(tenantsKubectl({"get", "pods", "-o=name"}), "");

  setCeiling(6);
  ASSERT_EVENTUALLY(nodesOfJob("mine"), SizeIs(1));
  kueue.submit({"next"});
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/next"}).out),
                    says("It waits in Kueue, and Goodput does not hold it"));
}

TEST_F(Tenant, AReportIsMadeAgainIfDeletedAndGoesIfItsHoldEndedWhileNoOperatorRan) {
  Operator& replica = start();
  kubectl({"create", "quota", "none", "-n", "rival", "--hard=count/queuereports.goodput.dev=0"});
  kubectl({"patch", "quota", "none", "-n", "rival", "--subresource=status", "-p",
           R"({"status": {"hard": {"count/queuereports.goodput.dev": 0}}})"});
  createJob({.name = "secret", .ns = "rival"}, 1);
  ASSERT_EVENTUALLY(replica.log(), HasSubstr("cannot write QueueReports namespace=rival"));
  createJob({"mine"}, 1);
  ASSERT_EVENTUALLY(asTenant({"queue"}).out, says("default/mine"));
  kubectl({"delete", "queuereport", "queue-0", "--wait=false"});
  ASSERT_EVENTUALLY(asTenant({"queue"}).out, says("default/mine"));

  replica.stop();
  deleteJob("mine");
  kubectl({"patch", "queuereport", "queue-0", "--subresource=status", "--type=merge", "-p",
           R"({"status": {"updated": "2020-01-01T00:00:00Z"}})"});
  EXPECT_THAT(asTenant({"queue"}).err, says("the operator may not be running"));
  replica.start();
  ASSERT_EVENTUALLY(queueReports(), "");
}

TEST_F(Tenant, AWorkloadPastTheEndOfTheAutoscalersListIsStillExplained) {
  start();
  for (int i = 0; i < 1010; ++i) createPod({.name = fmt::format("a-{:04}", i), .ns = "rival"});
  ASSERT_EVENTUALLY(autoscaler()["status"]["heldPods"].integer(), 1010);
  // The list is by age, and a pod's age is in whole seconds.
  std::this_thread::sleep_for(std::chrono::seconds(1));
  createJob({"mine"}, 1);
  ASSERT_EVENTUALLY(squeezed(asTenant({"explain", "job/mine"}).out),
                    says("Position 1011", "above the ceiling"));
  EXPECT_EQ(decision("mine"), "");
  EXPECT_THAT(squeezed(plugin({"explain", "job/mine"})), says("Position 1011"));

  const auto positionsWithMessages = [&] {
    const json::Document all(plugin({"queue", "-o", "json"}));
    std::vector<int> positions;
    for (const auto each : all["queue"].items()) {
      if (each["message"]) positions.push_back(each["position"].integer());
    }
    return positions;
  };
  std::vector<int> everyPosition(1011);
  std::iota(everyPosition.begin(), everyPosition.end(), 1);
  ASSERT_EVENTUALLY(positionsWithMessages(), everyPosition);

  client.remove(kPods.path("rival"));
  ASSERT_EVENTUALLY(queueReports(), "queuereport.goodput.dev/queue-0\n");
  ASSERT_EVENTUALLY(squeezed(asTenant({"queue"}).out), says("cost 1 Job default/mine"));
}

}  // namespace
}  // namespace goodput::fleet
