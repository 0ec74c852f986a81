// What the real operator writes about workloads on a real API server.
#include <fmt/core.h>

#include <list>
#include <thread>

#include "fleet/fixture.h"
#include "kube/time.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

const kube::Resource kReports{"goodput.dev", "v1alpha1", "workloadreports"};

// With power from the gauge, a figure is exact however late a scrape arrives.
const NodeSpec kExact{.hardware = {.energyCounter = false, .tier = "standard"}};

class Accounting : public ClusterTest {
 protected:
  explicit Accounting(test::ControlPlaneOptions options = {}) : ClusterTest(std::move(options)) {}

  void SetUp() override {
    install("{interval: 250ms, leaseDuration: 10s}");
    apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32.00}
)");
  }

  /// The status of the report on "KIND/NAME".
  json::Document report(const std::string& workload) {
    json::Document found;
    client.list(kReports.path("default"), [&](json::View each) {
      const json::View about = each["status"]["workload"];
      if (about["kind"].string() + '/' + about["name"].string() != workload) return;
      found = json::Document(each["status"].dump());
    });
    return found;
  }

  /// "BASIS FRACTION of COST", then "; CAUSE[ on NODE] COST" for each loss.
  std::string economics(const std::string& workload) {
    const auto status = report(workload);
    const json::View figures = status["economics"];
    std::string text = fmt::format("{} {} of {}", figures["basis"].text(),
                                   figures["productiveFraction"].number().value_or(-1),
                                   figures["hourlyCost"].number().value_or(-1));
    for (const json::View loss : figures["badput"].items()) {
      text += fmt::format("; {}{}{} {}", loss["cause"].text(), loss["node"] ? " on " : "",
                          loss["node"].text(), loss["hourlyCost"].number().value_or(-1));
    }
    return text;
  }

  json::Document pool() { return json::Document(resource("gpupools", "h100")["status"].dump()); }
};

class AccountingWithControllers : public Accounting {
 protected:
  AccountingWithControllers() : Accounting({.scheduler = true, .controllerManager = true}) {}
};

TEST_F(AccountingWithControllers, EachWorkloadOnASharedNodePaysForItsOwnGpus) {
  fleet.addNode("gpu-0", kExact);
  fleet.setWorkload("train", {.fraction = 0.5});
  fleet.setWorkload("serve", {.fraction = 0.25});
  createJob({.name = "train", .gpus = 1, .node = "gpu-0"}, 2);
  createPod({.name = "notebook", .gpus = 1, .node = "gpu-0"});
  apply(fmt::format(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: serve}}
spec:
  replicas: 2
  selector: {{matchLabels: {{app: serve}}}}
  template: {{metadata: {{labels: {{app: serve}}}}, spec: {{{0}}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{name: index}}
spec:
  selector: {{matchLabels: {{app: index}}}}
  template: {{metadata: {{labels: {{app: index}}}}, spec: {{{0}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{name: nightly}}
spec:
  schedule: "@daily"
  suspend: true
  jobTemplate: {{spec: {{template: {{spec: {{restartPolicy: Never, {0}}}}}}}}}
)",
                    "nodeName: gpu-0, containers: [{name: main, image: modelled, "
                    "resources: {limits: {nvidia.com/gpu: 1}}}]"));
  kubectl({"create", "job", "nightly-1", "--from=cronjob/nightly"});
  startOperator();

  ASSERT_EVENTUALLY(economics("Job/train"), "Utilization 0.5 of 8; Unexplained 4");
  ASSERT_EVENTUALLY(economics("Deployment/serve"), "Utilization 0.25 of 8; Unexplained 6");
  for (const char* workload : {"Pod/notebook", "StatefulSet/index", "Job/nightly-1"}) {
    ASSERT_EVENTUALLY(economics(workload), "Utilization 1 of 4") << workload;
  }
  ASSERT_EVENTUALLY(pool()["economics"]["idleHourlyCost"].number(), Optional(4));

  // Its first interval books nothing.
  fleet.awaitScrapes(2);
  kubectl({"delete", "pod/notebook"});
  ASSERT_EVENTUALLY(report("Pod/notebook")["ended"].string(), Not(IsEmpty()));
  EXPECT_THAT(report("Pod/notebook")["totals"]["productiveCost"].number(), Optional(Gt(0)));
  ASSERT_EVENTUALLY(pool()["economics"]["idleHourlyCost"].number(), Optional(8));
}

TEST_F(AccountingWithControllers, OneRebuildIsChargedTheLossOfAWholeGang) {
  fleet.addNodes("gpu", 8, kExact);
  fleet.change("gpu-5", [](Hardware& hardware) { hardware.speedLimit = 0.4; });
  fleet.setArray("gpu-5", RaidArray::rebuilding(0.12));
  fleet.setWorkload("train", {.gang = true});
  createJob({.name = "train", .annotations = {{"goodput.dev/gang-size", "8"}}}, 8);
  startOperator();

  ASSERT_EVENTUALLY(economics("Job/train"), "Power 0.4 of 256; RaidDegraded on gpu-5 153.6");
}

class Progress : public Accounting {
 protected:
  /// A pod with one GPU of `gpu-0`, which names its counter.
  void run(const std::string& name, Labels annotations = {}) {
    annotations.emplace("goodput.dev/progress-metric", "samples_total");
    annotations.emplace("goodput.dev/progress-port", std::to_string(fleet.workloadPort()));
    createPod({.name = name, .gpus = 1, .node = "gpu-0", .annotations = annotations});
  }

  /// The same, with a page of the test's own making.
  void runServing(const std::string& name, const http::Handler& handler) {
    const std::string address = newAddress();
    servers_.emplace_back(
        http::ServerOptions{.listen = fmt::format("{}:{}", address, fleet.workloadPort())},
        [this, name, handler](const http::Call& call, http::Respond respond) {
          handler(call, std::move(respond));
          const std::lock_guard lock(mutex_);
          ++calls_[name];
        });
    fleet.setWorkload(name, {.fraction = 0.5});
    run(name, {{kAddressAnnotation, address}, {"goodput.dev/reference-rate", "1"}});
  }

  int calls(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return calls_[name];
  }

  static std::string counter(double productiveSeconds) {
    return fmt::format("samples_total {}\n", 1000 * productiveSeconds);
  }

  std::optional<double> fraction(const std::string& workload, std::string_view basis) {
    const auto status = report(workload);
    if (status["economics"]["basis"].text() != basis) return std::nullopt;
    return status["economics"]["productiveFraction"].number();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, int> calls_;
  std::list<http::Server> servers_;
};

TEST_F(Progress, AJobsOwnCounterCountsButCannotVouchForAStarvedJob) {
  fleet.addNode("gpu-0", kExact);
  fleet.setArray("gpu-0", RaidArray::rebuilding(0.5));
  // Its GPU alone would read as fully productive.
  fleet.setWorkload(
      "declared",
      {.fraction = 0.5, .watts = 600, .utilizationPercent = 100, .metricsPage = counter});
  run("declared", {{"goodput.dev/reference-rate", "1000"}});
  fleet.setWorkload("starved",
                    {.fraction = 0.25, .utilizationPercent = 100, .metricsPage = counter});
  run("starved");
  fleet.setWorkload("typo", {.fraction = 0.75, .metricsPage = counter});
  run("typo", {{"goodput.dev/progress-port", "http"}});
  startOperator();

  ASSERT_EVENTUALLY(fraction("Pod/declared", "Progress"), Optional(DoubleNear(0.5, 0.05)));
  ASSERT_EVENTUALLY(fraction("Pod/starved", "Power"), Optional(DoubleNear(0.25, 0.02)));
  ASSERT_EVENTUALLY(economics("Pod/typo"), "Power 0.75 of 4; RaidDegraded on gpu-0 1");
  ASSERT_EVENTUALLY(
      kubectl({"get", "events", "--field-selector=type=Warning", "--no-headers",
               "-o=custom-columns=:.involvedObject.name,:.reason,:.count,:.message"}),
      MatchesRegex("typo +MalformedAnnotation +1 +The annotation "
                   "goodput.dev/progress-port is ignored: \"http\" is not a port.\n"));
}

TEST_F(Progress, AHostilePageHurtsNobodyElse) {
  fleet.addNode("gpu-0", kExact);
  const auto answering = [](const http::Answer& answer) {
    return [answer](const http::Call&, const http::Respond& respond) { respond(answer); };
  };
  const Exporter elsewhere(newAddress(), fleet.workloadPort(), [] { return counter(0); });
  runServing("huge", answering({.body = counter(0) + std::string(3 << 20, '#') + '\n'}));
  runServing("garbage", answering({.body = std::string("\0\xff{\"\n", 5) +
                                           "samples_total NaN\nsamples_total +Inf\n"
                                           "samples_total -1\nsamples_total{a=\"1 2\n"}));
  runServing("redirecting",
             answering({.status = 302,
                        .headers = {{"Location", "http://" + elsewhere.endpoint() + "/metrics"}}}));
  runServing("hanging", [unanswered = std::make_shared<std::vector<http::Respond>>()](
                            const http::Call&, http::Respond respond) {
    unanswered->push_back(std::move(respond));
  });
  // It claims a failed array and a life spent copying.
  fleet.setWorkload("lying", {.fraction = 0.5, .metricsPage = [](double seconds) {
                                return fmt::format(
                                    "samples_total 0\ngoodput_copy_seconds_total {}\n"
                                    "node_md_disks{{device=\"md0\",state=\"failed\"}} 4\n",
                                    2 * seconds);
                              }});
  run("lying");
  fleet.setWorkload("honest", {.fraction = 0.5, .watts = 600, .metricsPage = counter});
  run("honest", {{"goodput.dev/reference-rate", "1000"}});
  const Operator& replica = startOperator();

  ASSERT_EVENTUALLY(economics("Pod/lying"), "Progress 0 of 4; CopyBound 4");
  for (const std::string name : {"huge", "garbage", "redirecting", "hanging"}) {
    ASSERT_EVENTUALLY(calls(name), Ge(3)) << name;
    ASSERT_EVENTUALLY(economics("Pod/" + name), "Utilization 0.5 of 4; Unexplained 2") << name;
  }
  ASSERT_EVENTUALLY(fraction("Pod/honest", "Progress"), Optional(DoubleNear(0.5, 0.05)));
  EXPECT_THAT(elsewhere.scrapes(), Optional(0));
  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["health"].string(), "Healthy");
  EXPECT_TRUE(replica.process().running());
}

struct Ledger {
  explicit Ledger(const json::Document& status)
      : since(status["totals"]["since"].string()),
        through(kube::parseTime(status["totals"]["through"].text()).value_or(kube::Time())),
        cost(status["totals"]["cost"].number().value_or(0)),
        productive(status["totals"]["productiveCost"].number().value_or(0)),
        unmeasured(status["totals"]["unmeasuredCost"].number().value_or(0)) {}

  std::string since;
  kube::Time through;
  double cost, productive, unmeasured;
};

double seconds(kube::Time::duration span) { return std::chrono::duration<double>(span).count(); }

TEST_F(Accounting, TotalsOutliveACrashAndAFailoverWithEachSecondCountedOnce) {
  // One a second.
  kubectl({"patch", "gpupool/h100", "--type=merge", "-p", "spec: {price: {nodeHourly: 3600}}"});
  fleet.addNode("gpu-0", kExact);
  createPod({.name = "train", .node = "gpu-0"});
  const auto ledgers = [&] { return std::vector{Ledger(pool()), Ledger(report("Pod/train"))}; };

  const auto outage = 2s;
  const auto survives = [&](Operator& leader, const std::function<void()>& recover) {
    leader.kill();
    const auto before = ledgers();
    std::this_thread::sleep_for(outage);
    recover();
    for (std::size_t i = 0; i < before.size(); ++i) {
      ASSERT_EVENTUALLY(ledgers()[i].productive, Gt(before[i].productive + 3));
      const Ledger after = ledgers()[i];
      EXPECT_EQ(after.since, before[i].since);
      EXPECT_NEAR(after.cost - before[i].cost, seconds(after.through - before[i].through), 0.002);
      EXPECT_GE(after.unmeasured - before[i].unmeasured, seconds(outage));
    }
  };

  Operator& first = startOperator();
  ASSERT_EVENTUALLY(ledgers(), Each(Field(&Ledger::productive, Gt(1))));
  ASSERT_NO_FATAL_FAILURE(survives(first, [&] { first.start(); }));
  // The standby has to wait for the lease to run out, which takes longer than the outage.
  startOperator();
  survives(first, [] {});
}

TEST_F(Accounting, AJobsPowerLevelOutlivesARestartUnderAFault) {
  fleet.addNode("gpu-0", kExact);
  fleet.setWorkload("frugal", {.watts = 252});
  createPod({.name = "frugal", .node = "gpu-0"});
  Operator& leader = startOperator();
  ASSERT_EVENTUALLY(report("Pod/frugal")["powerLevels"].dump(),
                    R"([{"pool":"h100","workingFraction":0.36}])");

  leader.stop();
  fleet.setArray("gpu-0", RaidArray::rebuilding(0.1));
  fleet.setWorkload("frugal", {.watts = 203});
  leader.start();
  ASSERT_EVENTUALLY(economics("Pod/frugal"), "Power 0.5 of 32; RaidDegraded on gpu-0 16");
}

TEST_F(Accounting, FasterStorageIsAdvisedOnlyWhileStorageIsTheCause) {
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: standard}
spec: {price: {perNodeHourly: 0.10}, throughput: {perNodeMBps: 1000}, traffic: {interfaces: [eth1]}}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: fast}
spec: {price: {perNodeHourly: 1.50}, throughput: {perNodeMBps: 10000}}
)");
  kubectl({"patch", "gpupool/h100", "--type=merge", "-p", "spec: {storageTier: standard}"});
  fleet.setTier("standard", {.perNodeMBps = 1000});
  fleet.setWorkload("train", {.readMBps = 2500});
  for (const auto& name : fleet.addNodes("gpu", 2, kExact)) {
    createPod({.name = "train-" + name, .node = name});
  }
  startOperator();

  ASSERT_EVENTUALLY(pool()["advice"].dump(),
                    AllOf(HasSubstr(R"("storageTier":"fast")"), HasSubstr(R"("savingPercent":56)"),
                          HasSubstr(R"("costPerProductiveHour":35.26)"),
                          HasSubstr("Assumes that fast delivers its declared bandwidth")));

  fleet.setWorkload("train", {.fraction = 0.4, .readMBps = 100});
  ASSERT_EVENTUALLY(pool()["advice"].dump(), "null");
  EXPECT_THAT(pool()["economics"]["productiveFraction"].number(), Optional(0.4));
}

}  // namespace
}  // namespace goodput::fleet
