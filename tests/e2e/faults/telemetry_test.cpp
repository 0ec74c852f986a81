// Sources that need credentials, misbehave, or try to steer the operator. All are loopback mocks.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "fleet/fixture.h"
#include "http/tls_server.h"
#include "support/certificate.h"
#include "telemetry/prometheus.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kPolicy = R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  budget: {maxTainted: 100%}
  rules: [{check: RaidDegraded, clearAfter: 1s}]
)";

constexpr auto kDegraded = R"(node_md_disks_required{device="md9",node="gpu-0"} 2
node_md_disks{device="md9",state="active",node="gpu-0"} 1
)";

class Sources : public ClusterTest {
 protected:
  Sources() : ClusterTest(test::ControlPlaneOptions{}) {}

  void note(std::string text) {
    const std::lock_guard lock(mutex_);
    notes_.push_back(std::move(text));
  }

  std::vector<std::string> notes() {
    const std::lock_guard lock(mutex_);
    return notes_;
  }

  static std::string header(const http::Call& call, const std::string& name) {
    return call.headers.contains(name) ? call.headers.at(name) : "none";
  }

  test::TempDir files;
  const int port = test::freePort();

 private:
  std::mutex mutex_;
  std::vector<std::string> notes_;
};

TEST_F(Sources, OnlyAnHttpsExporterIsShownTheTokenAndNoTenantIsBelievedOrFollowed) {
  fleet.addNodes("gpu", 2);
  const auto [certificate, key] = test::selfSigned(files, "exporter", "DNS:exporter.example");
  const auto at = [&](const std::string& address) { return fmt::format("{}:{}", address, port); };
  const http::TlsServer secure(
      {at(fleet.addDaemon("gpu-1", {"secure", "monitoring", {{"app", "secure"}}}))},
      {certificate, key}, [&](const http::Call& call, const http::Respond& respond) {
        note("exporter " + header(call, "authorization"));
        respond({.body = kDegraded});
      });
  const http::Server elsewhere({"127.0.0.1:0"},
                               [&](const http::Call&, const http::Respond& respond) {
                                 note("elsewhere");
                                 respond({});
                               });
  const http::Server tenant(
      {at(fleet.addDaemon("gpu-0", {"tenant", "default", {{"app", "fuse"}}}))},
      [&, calls = 0](const http::Call& call, const http::Respond& respond) mutable {
        note("tenant " + header(call, "authorization"));
        respond({.status = ++calls % 2 == 0 ? 302 : 200,
                 .body = kDegraded,
                 .headers = {{"Location", fmt::format("http://127.0.0.1:{}/", elsewhere.port())}}});
      });
  kubectl({"create", "secret", "generic", "scraping", "-n", kNamespace,
           "--from-file=ca.crt=" + certificate, "--from-literal=token=s3cret"});
  install(fmt::format(R"({0}logLevel: debug
telemetry:
  https: {{caSecret: scraping, tokenSecret: scraping, serverName: exporter.example}}
  exporters:
    secure: {{namespace: monitoring, selector: app=secure, port: {1}, https: true}}
    fuse: {{namespace: "*", selector: app=fuse, port: {1}}}
)",
                      kAllPermissions, port));
  apply(kPolicy);
  const Operator& replica = startOperator();

  // Whatever node its series name, a pod speaks for its own.
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-1")));
  ASSERT_EVENTUALLY(std::ranges::count(notes(), "tenant none"), Gt(6));
  EXPECT_THAT(notes(), Each(AnyOf("exporter Bearer s3cret", "tenant none")));
  EXPECT_THAT(taints(), ElementsAre(Key("gpu-1")));
  EXPECT_THAT(replica.log(),
              AllOf(HasSubstr("status 302"), Not(HasSubstr("s3cret")), Not(HasSubstr("eyJ"))));
}

TEST_F(Sources, AScrapeFollowsItsRotatedCaAndTokenAndABadTokenStopsNoOther) {
  fleet.addNode("gpu-0", {.hardware = {.arrays = {RaidArray::memberFailed()}}});
  const auto [certificate, key] = test::selfSigned(files, "exporter", "DNS:exporter.example");
  const std::string address = fleet.addDaemon("gpu-0", {"secure", "monitoring", {{"app", "x"}}});
  const http::TlsServer secure({fmt::format("{}:{}", address, port)}, {certificate, key},
                               [&](const http::Call& call, const http::Respond& respond) {
                                 note(header(call, "authorization"));
                                 respond({.headers = {{"Connection", "close"}}});
                               });
  install();
  apply(kPolicy);
  startOperator({fmt::format("--scrape=https://monitoring/app=x:{}", port),
                 "--scrape-ca-file=" + certificate, "--scrape-server-name=exporter.example",
                 "--scrape-token-file=" + files.write("token", "")});
  ASSERT_EVENTUALLY(taints(), SizeIs(1));

  files.write("token", "first");
  ASSERT_EVENTUALLY(notes(), Contains("Bearer first"));
  test::selfSigned(files, "exporter", "DNS:exporter.example");
  files.write("token", "second");
  ASSERT_EVENTUALLY(notes(), Contains("Bearer second"));
}

/// A query API that knows one node's one array.
class MockPrometheus : public Sources {
 protected:
  enum class Mood { Degraded, HealthyInPart, Silent, Healthy };

  void answer(const http::Call& call, const http::Respond& respond) {
    note(header(call, "authorization") + " for " + header(call, "x-scope-orgid"));
    const Mood now = mood;
    if (now == Mood::Silent) return unanswered.push_back(respond);

    const auto asksFor = [&](const char* text) {
      return call.body.find(text) != std::string::npos;
    };
    const auto series = [](std::string_view labels, double value) {
      return fmt::format(R"({{"metric": {{"job": "node", "instance": "gpu-0:9100"{}}},
                            "value": [1, "{}"]}})",
                         labels, value);
    };
    std::string result;
    if (asksFor("timestamp")) result = series("", 1'800'000'000 + ++scrapes);
    if (asksFor("node_md_disks_required")) {
      result = series(R"(, "__name__": "node_md_disks_required", "device": "md0")", 2) + ',' +
               series(R"(, "__name__": "node_md_disks", "device": "md0", "state": "active")",
                      now == Mood::Degraded ? 1 : 2);
    }
    respond({.body = fmt::format(
                 R"({{"status": "success", "warnings": [{}],
                      "data": {{"resultType": "vector", "result": [{}]}}}})",
                 now == Mood::HealthyInPart ? R"("a store is down")" : "", result)});
  }

  std::string health() { return resource("nodereports", "gpu-0")["status"]["health"].string(); }

  std::atomic<Mood> mood = Mood::Degraded;
  std::atomic<int> scrapes = 0;
  std::vector<http::Respond> unanswered;
};

TEST(PrometheusRound, TakesTwelveQueriesWhateverTheSizeOfTheFleetAndOneMoreForCustomRules) {
  std::atomic<int> queries = 0;
  const http::Server server({"127.0.0.1:0"}, [&](const http::Call&, const http::Respond& respond) {
    ++queries;
    respond({.body = R"({"status": "success", "data": {"resultType": "vector", "result": []}})"});
  });
  telemetry::PrometheusApi api({.url = fmt::format("http://127.0.0.1:{}", server.port())});
  const auto queriesFor = [&](int nodes, const telemetry::MetricNames& custom) {
    model::Cluster cluster;
    for (int i = 0; i < nodes; ++i) {
      cluster.nodes.push_back(std::make_shared<model::Node>(model::Node{{std::to_string(i)}}));
    }
    telemetry::readPrometheus(api, cluster, custom, {});
    return queries.exchange(0);
  };
  EXPECT_EQ(queriesFor(1, {}), 12);
  EXPECT_EQ(queriesFor(5000, {}), 12);
  EXPECT_EQ(queriesFor(5000, {"fan_rpm", "psu_ok"}), 13);
}

/// Answers the query for GPUs with this many series, and all others with none.
http::Handler answerWithGpus(int count, const std::function<std::string(int)>& labelsOf) {
  std::string body = R"({"status": "success", "data": {"resultType": "vector", "result": [)";
  for (int i = 0; i < count; ++i) {
    body +=
        fmt::format(R"({}{{"metric": {{"__name__": "DCGM_FI_DEV_GPU_TEMP", "job": "dcgm", {}}},)"
                    R"("value": [1, "60"]}})",
                    i == 0 ? "" : ",", labelsOf(i));
  }
  body += "]}}";
  return [body = std::move(body)](const http::Call& call, const http::Respond& respond) {
    const bool ofGpus = call.body.find("DCGM_FI_DEV_GPU_TEMP") != std::string::npos;
    respond({.body = ofGpus ? body : R"({"status": "success", "data": {"result": []}})"});
  };
}

TEST(PrometheusRound, ReadsFiveThousandNodesThoughOneFloodsItAndOneSeriesIsEndless) {
  constexpr int nodes = 5000, flood = 20'000;
  const http::Server server(
      {"127.0.0.1:0"}, answerWithGpus(1 + flood + 8 * nodes, [](int i) {
        if (i == 0) return fmt::format(R"("node": "1", "UUID": "{}")", std::string(1 << 20, 'x'));
        if (i <= flood) return fmt::format(R"("node": "0", "instance": "{0}", "UUID": "{0}")", i);
        return fmt::format(R"("node": "{}", "UUID": "{}")", (i - flood - 1) / 8, i);
      }));
  telemetry::PrometheusApi api({.url = fmt::format("http://127.0.0.1:{}", server.port())});
  model::Cluster cluster;
  for (int i = 0; i < nodes; ++i) {
    const auto name = std::to_string(i);
    cluster.nodes.push_back(
        std::make_shared<model::Node>(model::Node{{.name = name, .uid = name}}));
  }

  int whole = 0;
  int flooded = 0;
  for (const auto& [origin, page, takenAt] : telemetry::readPrometheus(api, cluster, {}, {})) {
    const bool clear = page.sample.sights.gpus == model::SourceCoverage::Clear;
    ASSERT_EQ(clear, origin.node != "0");
    whole += clear && page.sample.gpus.size() == 8 ? 1 : 0;
    flooded += clear ? 0 : 1;
  }
  EXPECT_EQ(whole, nodes - 1);
  EXPECT_THAT(flooded, AllOf(Gt(0), Lt(100)));
  EXPECT_EQ(api.skippedResults(), 1);
}

TEST_F(Sources, AHugeReplyFromPrometheusIsReadInLittleMemory) {
  if (std::getenv("ASAN_OPTIONS")) GTEST_SKIP() << "a sanitizer has memory of its own";
  constexpr int mebibytes = 260;
  fleet.addNode("gpu-0");
  const http::Server server(
      {"127.0.0.1:0"}, answerWithGpus(mebibytes * 1024, [](int i) {
        return fmt::format(R"("node": "gpu-0", "UUID": "{}", "more": "{:x>1024}")", i % 8, i);
      }));
  install(fmt::format("interval: 5s\ntelemetry: {{prometheus: {{url: 'http://127.0.0.1:{}'}}}}",
                      server.port()));
  apply(kPolicy);
  const Operator& replica = startOperator();

  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["health"].string(), "Healthy");
  const auto status = test::readFile(fmt::format("/proc/{}/status", replica.process().pid()));
  const double peak = std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
  RecordProperty("peakMebibytes", static_cast<int>(peak));
  EXPECT_LT(peak, mebibytes / 2);
}

TEST_F(MockPrometheus, NeitherPartialDataNorSilenceEndsAFaultAndANewCaIsFollowed) {
  fleet.addNode("gpu-0");
  const auto [certificate, key] = test::selfSigned(files, "prometheus");
  const auto serve = [&] {
    return std::make_unique<http::TlsServer>(
        http::ServerOptions{fmt::format("127.0.0.1:{}", port)}, http::TlsFiles{certificate, key},
        [this](const http::Call& call, const http::Respond& respond) { answer(call, respond); });
  };
  auto server = serve();
  install(std::string(kAllPermissions) + "telemetry: {exporters: {node: null, gpu: null}}");
  apply(kPolicy);
  const Operator& replica =
      startOperator({fmt::format("--prometheus-url=https://127.0.0.1:{}", port),
                     "--prometheus-ca-file=" + certificate, "--prometheus-tenant=ml",
                     "--prometheus-token-file=" + files.write("token", "s3cret\n")});
  ASSERT_EVENTUALLY(taints(), SizeIs(1));

  mood = Mood::HealthyInPart;
  const int before = scrapes;
  ASSERT_EVENTUALLY(scrapes.load(), Gt(before + 8));
  EXPECT_THAT(taints(), SizeIs(1));

  mood = Mood::Degraded;
  ASSERT_EVENTUALLY(health(), "Faulty");
  mood = Mood::Silent;
  ASSERT_EVENTUALLY(health(), "Unknown");
  EXPECT_THAT(taints(), SizeIs(1));
  server.reset();
  ASSERT_EVENTUALLY(replica.fetch("/metrics"), HasSubstr("goodput_telemetry_prometheus_up 0"));

  mood = Mood::Healthy;
  test::selfSigned(files, "prometheus");
  server = serve();
  ASSERT_EVENTUALLY(taints(), IsEmpty());
  EXPECT_THAT(notes(), Each("Bearer s3cret for ml"));
  EXPECT_THAT(replica.log(), Not(HasSubstr("s3cret")));
}

}  // namespace
}  // namespace goodput::fleet
