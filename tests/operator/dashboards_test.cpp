// The dashboards and the alerts, against a real Prometheus that scrapes the real operator.
#include <fmt/core.h>

#include <regex>
#include <set>

#include "fleet/fixture.h"
#include "page.h"
#include "support/paths.h"
#include "telemetry/prometheus_api.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: slow}
spec: {price: {perNodeHourly: 0.1}, throughput: {sharedMBps: 4000}, traffic: {interfaces: [eth1]}}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: fast}
spec: {price: {perNodeHourly: 1.5}, throughput: {sharedMBps: 400000}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache}
spec:
  selector: {matchLabels: {app: cache}}
  template: {metadata: {labels: {app: cache}}, spec: {containers: [{name: cache, image: cache}]}}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: cache}
spec:
  price: {perNodeHourly: 9}
  scaling:
    replicas:
      scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, namespace: default, name: cache}
      max: 4
      perReplica: {sharedMBps: 1000, hourly: 1}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32}
  storageTier: slow
  scaling: {maxNodes: 8, clusterAPI: {namespace: default, name: h100}}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu}
spec: {nodeSelector: {matchLabels: {pool: h100}}, mode: Enforce}
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100], mode: Enforce, maxCostPerProductiveGPUHour: 1}
)";

void gatherQueries(json::View value, std::set<std::string>& queries) {
  if (value["expr"]) queries.insert(value["expr"].string());
  for (const auto item : value.items()) gatherQueries(item, queries);
  for (const auto& [key, field] : value.fields()) gatherQueries(field, queries);
}

/// With the variables filled in as Grafana would.
std::set<std::string> dashboardQueries() {
  std::set<std::string> written;
  for (const auto& file :
       std::filesystem::directory_iterator(test::sourcePath("helm/goodput/dashboards"))) {
    gatherQueries(json::Document(test::readFile(file.path())).root(), written);
  }
  std::set<std::string> queries;
  for (std::string query : written) {
    for (const auto& [variable, value] :
         Labels{{"node", "h100-0"}, {"pool|autoscaler", ".*"}, {"__range|__rate_interval", "1m"}}) {
      query = std::regex_replace(query, std::regex("\\$(" + variable + ")"), value);
    }
    queries.insert(query);
  }
  return queries;
}

class Dashboards : public ClusterTest {
 protected:
  Dashboards() : ClusterTest({.scheduler = true}) {}
};

TEST_F(Dashboards, EveryQueryReturnsDataDuringAnIncident) {
  install();
  fleet.setTier("slow", {.sharedMBps = 4000});
  clusterApi().addGroup("h100", 4, {.hardware = {.tier = "slow"}});
  apply(kResources);
  kubectl({"patch", "statefulset/cache", "--subresource=status", "--type=merge", "-p",
           R"({"status": {"replicas": 1}})"});
  fleet.setWorkload("train", {.readMBps = 4000});
  fleet.setWorkload("hung", {.fraction = 0, .utilizationPercent = 100});
  for (const char* node : {"h100-0", "h100-1", "h100-2"}) {
    createPod({.name = fmt::format("train-{}", node), .node = node});
  }
  createPod({.name = "hung", .node = "h100-3"});
  fleet.setArray("h100-0", RaidArray::rebuilding(0.1));
  const Operator& replica = startOperator();
  // The scheduler must have seen the bound pods, or it gives this one their GPUs.
  fleet.awaitScrapes(2);
  createPod({.name = "waiting", .annotations = {{"goodput.dev/read-mbps", "1"}}, .image = "light"});

  const test::TempDir files;
  const std::string endpoint = fmt::format("127.0.0.1:{}", test::freePort());
  const auto config = files.write("prometheus.yaml", fmt::format(R"(
global: {{scrape_interval: 1s}}
scrape_configs: [{{job_name: goodput, honor_labels: true, static_configs: [{{targets: ["{}"]}}]}}]
)",
                                                                 replica.endpoint()));
  const test::Process prometheus({"prometheus", "--config.file=" + config,
                                  "--storage.tsdb.path=" + files / "tsdb",
                                  "--web.listen-address=" + endpoint});
  telemetry::PrometheusApi api({.url = "http://" + endpoint});
  ASSERT_TRUE(test::eventually(
      [&] { return http::Client().send({.url = "http://" + endpoint + "/-/ready"}).ok(); }));

  std::set<std::string> empty = dashboardQueries();
  ASSERT_GT(empty.size(), 30);
  const auto stillEmpty = [&] {
    std::erase_if(empty, [&](const std::string& query) {
      return !api.call("query", {{"query", query}}, {})["data"]["result"].items().empty();
    });
    return empty;
  };
  ASSERT_EVENTUALLY(stillEmpty(), IsEmpty());

  const std::string rules = test::readFile(test::sourcePath("helm/goodput/alerts/rules.yaml"));
  const std::regex metric("goodput_[a-z_]+");
  const auto absentFromAlerts = [&] {
    const std::string page = replica.fetch("/metrics");
    std::set<std::string> absent;
    for (std::sregex_iterator each(rules.begin(), rules.end(), metric), end; each != end; ++each) {
      if (page.find("# TYPE " + each->str() + ' ') == std::string::npos) absent.insert(each->str());
    }
    return absent;
  };
  // These need other incidents, and have tests of their own.
  ASSERT_EVENTUALLY(
      absentFromAlerts(),
      ElementsAre("goodput_autoscaler_replacing_stopped",
                  "goodput_node_taint_unknown_start_timestamp_seconds",
                  "goodput_pause_end_timestamp_seconds", "goodput_pause_start_timestamp_seconds",
                  "goodput_telemetry_prometheus_up"));
  EXPECT_EQ(test::complaintsAbout(replica.fetch("/metrics")), "");
}

}  // namespace
}  // namespace goodput::fleet
