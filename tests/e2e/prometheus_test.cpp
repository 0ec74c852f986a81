// The whole way from the kernel's files to a taint, through the real monitoring programs.
#include <list>

#include "health_fixture.h"
#include "http/client.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kWhole = R"(Personalities : [raid1]
md0 : active raid1 nvme1n1[1] nvme0n1[0]
      3750606144 blocks super 1.2 [2/2] [UU]

unused devices: <none>
)";

constexpr auto kRebuilding = R"(Personalities : [raid1]
md0 : active raid1 nvme1n1[2] nvme0n1[0]
      3750606144 blocks super 1.2 [2/1] [U_]
      [==>..................]  recovery = 12.0% (450072737/3750606144) finish=275.0min speed=200000K/sec

unused devices: <none>
)";

class RealMonitoring : public HealthTest {
 protected:
  void SetUp() override {
    fleet.addNode("gpu-0", {.hardware = {.energyCounter = false}});
    fleet.setWorkload("train", {.fraction = 0.4});
    createPod({.name = "train", .node = "gpu-0"});
    endpoint_ = fleet.vacateNodeExporter("gpu-0");
    nodeExporter_.emplace(
        test::Arguments{"prometheus-node-exporter", "--web.listen-address=" + endpoint_,
                        "--path.procfs=" + host / "proc", "--path.sysfs=" + host / "sys",
                        "--collector.disable-defaults", "--collector.mdadm", "--collector.hwmon"});
  }

  // The targets' labels are those that the Prometheus Operator gives: none of them names the node.
  void startPrometheus() {
    const auto config =
        host.write("prometheus.yaml", fmt::format(R"(
global: {{scrape_interval: 1s}}
scrape_configs:
  - job_name: node-exporter
    static_configs:
      - {{targets: ["{}"], labels: {{namespace: monitoring, pod: node-exporter-gpu-0}}}}
  - job_name: nvidia-dcgm-exporter
    static_configs:
      - {{targets: ["{}"], labels: {{namespace: monitoring, pod: dcgm-exporter-gpu-0}}}}
)",
                                                  endpoint_, fleet.gpuExporterEndpoint("gpu-0")));
    prometheus.emplace(test::Arguments{"prometheus", "--config.file=" + config,
                                       "--storage.tsdb.path=" + host / "tsdb",
                                       "--web.listen-address=" + prometheusEndpoint});
  }

  void expectTheArrayAndTheDriveToTaint() {
    ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), StartsWith("Healthy"));
    host.write("sys/class/hwmon/hwmon0/temp1_alarm", "1\n");
    ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-0", "NvmeThermal:NoSchedule")));
    host.write("sys/class/hwmon/hwmon0/temp1_alarm", "0\n");
    host.write("proc/mdstat", kRebuilding);
    ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-0", kRaidTaint)));
    ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"),
                      StartsWith("Faulty/Rebuilding: md0: 1 of 2 members"));
  }

  test::TempDir host{{"proc/mdstat", kWhole},
                     {"sys/class/hwmon/hwmon0/name", "nvme\n"},
                     {"sys/class/hwmon/hwmon0/temp1_input", "41850\n"},
                     {"sys/class/hwmon/hwmon0/temp1_max", "76850\n"},
                     {"sys/class/hwmon/hwmon0/temp1_alarm", "0\n"}};
  const std::string prometheusEndpoint = fmt::format("127.0.0.1:{}", test::freePort());
  std::optional<test::Process> prometheus;

 private:
  std::string endpoint_;
  std::optional<test::Process> nodeExporter_;
};

TEST_F(RealMonitoring, NodeExporterScrapedDirectlyLeadsToATaint) {
  start();
  applyPolicy();

  expectTheArrayAndTheDriveToTaint();
}

TEST_F(RealMonitoring, PrometheusLeadsToTheSameTaintAndItsOutageChangesNothing) {
  startPrometheus();
  install(fmt::format("{}interval: 1s\ntelemetry: {{prometheus: {{url: 'http://{}'}}}}",
                      kAllPermissions, prometheusEndpoint));
  startOperator();
  applyPolicy();
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32.10}}
)");

  ASSERT_NO_FATAL_FAILURE(expectTheArrayAndTheDriveToTaint());
  ASSERT_EVENTUALLY(
      resource("gpupools", "h100")["status"]["economics"]["costPerProductiveHour"].number(),
      Optional(80.25));

  prometheus.reset();
  host.write("proc/mdstat", kWhole);
  ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), StartsWith("Unknown"));
  EXPECT_TRUE(test::consistently([&] { return taints().size() == 1; }, std::chrono::seconds(3)));

  startPrometheus();
  ASSERT_EVENTUALLY(taints(), IsEmpty());
}

/// Passes queries on to Prometheus. As `google`, it refuses a regex on a metric's name with the
/// words of Google's managed Prometheus.
http::Handler proxyTo(const std::string& endpoint, bool google) {
  return [=](const http::Call& call, const http::Respond& respond) {
    if (google && call.body.find(http::escape("__name__=~")) != std::string::npos) {
      return respond({.status = 400, .body = R"({"status": "error", "errorType": "bad_data",
          "error": "=~ is an unsupported matchtype for the __name__ label"})"});
    }
    const http::Reply reply =
        http::Client().send({.method = "POST",
                             .url = "http://" + endpoint + call.path,
                             .headers = {{"Content-Type", call.headers.at("content-type")}},
                             .body = call.body});
    respond({.status = reply.failure.empty() ? reply.status : 502, .body = reply.body});
  };
}

using OpenShift = HealthTest;

TEST_F(OpenShift, TheGpuOperatorsExporterIsReadFromPrometheusAndALookAlikeIsNot) {
  apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: nvidia-gpu-operator}");
  constexpr auto podResources =
      R"({"volumes": [{"name": "host", "hostPath": {"path": "/var/lib/kubelet/pod-resources"}}]})";
  std::list<Exporter> exporters;
  std::string config = "global: {scrape_interval: 1s}\nscrape_configs:\n";
  for (const std::string name : {"real", "look-alike"}) {
    fleet.addNode(name, {.gpus = 0});
    const std::string address = newAddress();
    createPod({.name = name,
               .ns = "nvidia-gpu-operator",
               .gpus = 0,
               .node = name,
               .labels = {{"app", "nvidia-dcgm-exporter"}},
               .annotations = {{kAddressAnnotation, address}},
               .specPatch = name == "real" ? podResources : "{}"});
    exporters.emplace_back(address, fleet.gpuExporterPort(),
                           [] { return "DCGM_FI_DEV_GPU_TEMP{UUID=\"a\"} 105\n"; });
    config += fmt::format(R"(
  - job_name: {0}
    static_configs: [{{targets: ["{1}"], labels: {{namespace: nvidia-gpu-operator, pod: {0}}}}}]
)",
                          name, exporters.back().endpoint());
  }
  fleet.addNodes("plain", 6);
  const test::TempDir files;
  const auto endpoint = fmt::format("127.0.0.1:{}", test::freePort());
  const test::Process prometheus(
      {"prometheus", "--config.file=" + files.write("prometheus.yaml", config),
       "--storage.tsdb.path=" + files / "tsdb", "--web.listen-address=" + endpoint});
  install(fmt::format("{}interval: 1s\ntelemetry: {{prometheus: {{url: 'http://{}'}}}}",
                      kAllPermissions, endpoint));
  for (const Exporter& each : exporters) {
    ASSERT_EVENTUALLY(each.scrapes(), Optional(Gt(1)));
  }
  startOperator();
  applyPolicy();

  ASSERT_EVENTUALLY(check("real", "GpuThermal"), StartsWith("Faulty"));
  EXPECT_THAT(check("look-alike", "GpuThermal"), Not(StartsWith("Faulty")));
}

class WorkloadLabels : public HealthTest, public WithParamInterface<bool> {};

// NVIDIA's documented job adds only the node's name, so a busy GPU keeps its workload's namespace.
TEST_P(WorkloadLabels, BusyGpusAreReadUnderTheChartsDefaultsAndATenantIsNot) {
  fleet.addNode("half", {.hardware = {.energyCounter = false}});
  fleet.addNode("hot");
  fleet.change("hot", [](Hardware& hardware) { hardware.gpuCelsius = 95; });
  createPod({.name = "on-half", .gpus = 4, .node = "half"});
  createPod({.name = "on-hot", .node = "hot"});
  const std::string address = newAddress();
  createPod({.name = "look-alike",
             .gpus = 0,
             .node = "half",
             .labels = {{"app", "nvidia-dcgm-exporter"}},
             .annotations = {{kAddressAnnotation, address}}});
  const Exporter tenant(address, fleet.gpuExporterPort(), [] {
    return R"(DCGM_FI_DEV_GPU_TEMP{UUID="GPU-half-0",node="half",namespace="monitoring"} 99)"
           "\n";
  });
  ASSERT_EVENTUALLY(pod("look-alike")["status"]["podIP"].string(), address);

  const test::TempDir files;
  const auto config = files.write("prometheus.yaml",
                                  fmt::format(R"(
global: {{scrape_interval: 1s}}
scrape_configs:
  - job_name: gpu-metrics
    static_configs:
      - {{targets: ["{}"], labels: {{kubernetes_node: half}}}}
      - {{targets: ["{}"], labels: {{kubernetes_node: hot}}}}
      - {{targets: ["{}"], labels: {{kubernetes_node: half}}}}
)",
                                              fleet.gpuExporterEndpoint("half"),
                                              fleet.gpuExporterEndpoint("hot"), tenant.endpoint()));
  const auto endpoint = fmt::format("127.0.0.1:{}", test::freePort());
  const test::Process prometheus({"prometheus", "--config.file=" + config,
                                  "--storage.tsdb.path=" + files / "tsdb",
                                  "--web.listen-address=" + endpoint});
  const http::Server proxy({"127.0.0.1:0"}, proxyTo(endpoint, GetParam()));
  install(fmt::format("{}interval: 1s\ntelemetry: {{prometheus: {{url: 'http://127.0.0.1:{}'}}}}",
                      kAllPermissions, proxy.port()));
  ASSERT_EVENTUALLY(tenant.scrapes(), Optional(Gt(1)));
  startOperator();
  applyPolicy();
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}}
)");

  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("hot", "GpuThermal:NoSchedule")));
  const auto hourly = [&](const char* field) {
    return resource("nodereports", "half")["status"]["economics"][field].number();
  };
  ASSERT_EVENTUALLY(hourly("productiveHourlyCost"), Optional(DoubleNear(16, 1)));
  EXPECT_THAT(hourly("idleHourlyCost"), Optional(16));
  EXPECT_THAT(check("half", "GpuThermal"), StartsWith("Healthy"));
}

INSTANTIATE_TEST_SUITE_P(Prometheus, WorkloadLabels, Bool(),
                         [](const auto& test) { return test.param ? "ExactNamesOnly" : "Stock"; });

}  // namespace
}  // namespace goodput::fleet
