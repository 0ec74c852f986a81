// Against a real API server. One takes seconds to start, so each test tells a longer story.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <atomic>

#include "fixtures.h"
#include "kube/events.h"
#include "kube/informer.h"
#include "kube/leader.h"
#include "support/control_plane.h"
#include "support/relay.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using test::consistently;
using test::eventually;
using testing::ContainsRegex;
using testing::HasSubstr;

Json configMap(const std::string& name, const std::string& value) {
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata", {{"name", name}, {"labels", {{"value", value}}}}},
          {"data", {{"value", value}}}};
}

std::string valueOf(json::View object) { return object["data"]["value"].string(); }

std::string whoIs(Client& client) {
  const Resource reviews{"authentication.k8s.io", "v1", "selfsubjectreviews"};
  return client.create(reviews.path(), Json::object())["status"]["userInfo"]["username"].string();
}

bool comesToHold(const Informer<std::string>& informer, const std::vector<std::string>& wanted) {
  return eventually([&] {
    return informer.synced() && std::ranges::equal(*informer.list(), wanted, {},
                                                   [](const auto& value) { return *value; });
  });
}

class Cluster : public testing::Test {
 protected:
  explicit Cluster(test::ControlPlaneOptions options = {}) : plane(std::move(options)) {}

  Config adminConfig() const { return loadConfig({plane.kubeconfig()}); }
  Config anonymousConfig() const { return {.server = plane.url(), .caFile = plane.caFile()}; }

  Config throughNetwork() const {
    Config config = adminConfig();
    config.server = fmt::format("https://127.0.0.1:{}", network.port());
    return config;
  }

  json::Document put(const std::string& name, const std::string& value) {
    return admin.patch(kConfigMaps.path("default", name), PatchType::Apply, configMap(name, value));
  }

  std::string newToken(const std::string& account) {
    admin.create(Resource{"", "v1", "serviceaccounts"}.path("default"),
                 {{"metadata", {{"name", account}}}});
    return plane.token("default", account);
  }

  test::ControlPlane plane;
  test::Relay network{std::stoi(plane.url().substr(plane.url().rfind(':') + 1))};
  Client admin{adminConfig(), "tester/1.0"};
};

TEST_F(Cluster, WritesWithEveryVerbAndReportsConflicts) {
  const std::string path = kConfigMaps.path("default", "a");
  EXPECT_FALSE(admin.find(path));
  const auto created = admin.create(kConfigMaps.path("default"), configMap("a", "1"));
  const auto taken =
      errorOf([&] { admin.create(kConfigMaps.path("default"), configMap("a", "")); });
  EXPECT_STREQ(taken.what(),
               "POST /api/v1/namespaces/default/configmaps: configmaps \"a\" already exists");

  const auto patched = [&](PatchType type, const Json& body) {
    return valueOf(admin.patch(path, type, body).root());
  };
  EXPECT_EQ(patched(PatchType::Merge, {{"data", {{"value", "caf\xE9"}}}}), "caf\uFFFD");
  EXPECT_EQ(patched(PatchType::Strategic, configMap("a", "3")), "3");
  EXPECT_EQ(patched(PatchType::Json, R"([{"op":"add","path":"/data/value","value":"4"}])"_json),
            "4");
  EXPECT_EQ(patched(PatchType::Apply, configMap("a", "5")), "5");
  EXPECT_EQ(admin.get(path)["metadata"]["managedFields"].items().at(0)["manager"].text(), "tester");

  EXPECT_TRUE(
      errorOf([&] { admin.replace(path, Json::parse(created.root().dump())); }).isConflict());
  const auto invalid = errorOf([&] { admin.replace(path, configMap("a", "not a label")); });
  EXPECT_EQ(invalid.causes.at(0).field, "metadata.labels");
  EXPECT_TRUE(errorOf([&] { admin.remove(path, "another-uid"); }).isConflict());
  admin.remove(path, created["metadata"]["uid"].text());
  EXPECT_TRUE(errorOf([&] { admin.get(path); }).isNotFound());

  EXPECT_EQ(admin.preferredVersion("autoscaling"), "v2");
  EXPECT_EQ(admin.preferredVersion("absent.example.com"), std::nullopt);
}

TEST_F(Cluster, ListsOneConsistentStateAcrossPages) {
  for (int i = 0; i < 520; ++i) {
    admin.create(kConfigMaps.path("default"),
                 configMap(fmt::format("m{:03}", i), i < 510 ? "in" : "out"));
  }
  int items = 0;
  const auto count = [&](json::View) {
    if (items++ == 0) put("z-late", "in");
  };
  admin.list(kConfigMaps.path("default"), count, {.labels = "value in (in, other)"});
  EXPECT_EQ(items, 510);
}

TEST_F(Cluster, AuthenticatesInEveryWayAndFollowsRotation) {
  const test::TempDir folder;
  EXPECT_EQ(whoIs(admin), "admin");

  Config impersonating = adminConfig();
  impersonating.tls.serverName = "kubernetes";
  impersonating.impersonation = {{"Impersonate-User", "jo"}};
  Client jo(impersonating);
  EXPECT_EQ(whoIs(jo), "jo");

  Config byFile = anonymousConfig();
  byFile.tokenFile = folder.write("token", "expired");
  Client pod(byFile);
  EXPECT_EQ(errorOf([&] { whoIs(pod); }).code, 401);
  const std::string token = newToken("robot");
  folder.write("token", token + "\r\n");
  EXPECT_EQ(whoIs(pod), "system:serviceaccount:default:robot");

  const auto pluginGives = [&](const Json& status) {
    return folder.write("credential", Json{{"apiVersion", "client.authentication.k8s.io/v1"},
                                           {"kind", "ExecCredential"},
                                           {"status", status}}
                                          .dump());
  };
  Config byPlugin = anonymousConfig();
  byPlugin.exec = {"client.authentication.k8s.io/v1", "cat", {pluginGives({{"token", "revoked"}})}};
  Client cloud(byPlugin);
  EXPECT_EQ(errorOf([&] { whoIs(cloud); }).code, 401);
  pluginGives({{"clientCertificateData", test::readFile(plane.adminCertificateFile())},
               {"clientKeyData", test::readFile(plane.adminKeyFile())},
               {"expirationTimestamp", "2020-01-01T00:00:00Z"}});
  EXPECT_EQ(whoIs(cloud), "admin") << "a 401 runs the plugin again";
  pluginGives({{"token", token}});
  EXPECT_THAT(whoIs(cloud), HasSubstr("robot")) << "so does expiry, and the certificate is dropped";
  pluginGives({{"token", "unused"}});
  EXPECT_THAT(whoIs(cloud), HasSubstr("robot")) << "a good credential is kept";
}

TEST_F(Cluster, InformerFollowsChangesReadsOurWritesAndOutlivesFaults) {
  put("a", "1");
  put("b", "hidden");
  Client client(throughNetwork());
  std::atomic<int> changes = 0;
  Informer<std::string> informer(
      client, kConfigMaps, {.ns = "default", .labelSelector = "value!=hidden", .watchTimeout = 1s},
      valueOf, [&] { ++changes; });
  ASSERT_TRUE(comesToHold(informer, {"1"}));
  EXPECT_EQ(informer.list(), informer.list());
  put("b", "2");
  put("a", "hidden");
  ASSERT_TRUE(comesToHold(informer, {"2"}));
  EXPECT_TRUE(eventually([&] { return changes == 3; }));

  network.blackHole();
  informer.accept(put("b", "ours").root());
  EXPECT_EQ(*informer.find("default", "b"), "ours");
  put("c", "unheard");
  ASSERT_TRUE(comesToHold(informer, {"ours", "unheard"}));

  plane.stopApiServer();
  EXPECT_TRUE(eventually([&] { return !informer.problem().empty(); }));
  EXPECT_EQ(informer.list()->size(), 2);
  plane.restartApiServer();
  admin.remove(kConfigMaps.path("default", "b"));
  put("d", "after");
  EXPECT_TRUE(comesToHold(informer, {"unheard", "after"}));
  EXPECT_TRUE(eventually([&] { return informer.problem().empty(); }));
}

class UncachedCluster : public Cluster {
 protected:
  UncachedCluster() : Cluster({.apiServerFlags = {"--watch-cache=false"}}) {}
};

TEST_F(UncachedCluster, InformerResumesAfterACutAndRelistsAfterCompaction) {
  put("a", "1");
  Client client(throughNetwork());
  std::atomic<bool> sawFleeting = false;
  const Informer<std::string> informer(client, kConfigMaps, {.ns = "default"}, [&](json::View map) {
    if (valueOf(map) == "fleeting") sawFleeting = true;
    return valueOf(map);
  });
  ASSERT_TRUE(comesToHold(informer, {"1"}));

  network.setCut(true);
  put("b", "fleeting");
  const auto last = put("b", "2");
  network.setCut(false);
  ASSERT_TRUE(comesToHold(informer, {"1", "2"}));
  EXPECT_TRUE(sawFleeting.exchange(false)) << "only a resumed watch shows every step";

  network.setCut(true);
  admin.remove(kConfigMaps.path("default", "a"));
  put("c", "fleeting");
  put("c", "3");
  plane.compactEtcd();
  const std::string expired = last["metadata"]["resourceVersion"].string();
  EXPECT_EQ(errorOf([&] { admin.watch(kConfigMaps.path(), expired, [](auto, auto) {}); }).code,
            410);
  network.setCut(false);
  EXPECT_TRUE(comesToHold(informer, {"2", "3"}));
  EXPECT_FALSE(sawFleeting);
}

TEST_F(Cluster, InformerExplainsAMissingCrdOrRightAndRecovers) {
  const Resource widgets{"example.com", "v1", "widgets"};
  const auto install = [&](const std::string& value) {
    plane.apply(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {plural: widgets, kind: Widget}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}})");
    ASSERT_TRUE(eventually([&] { return admin.find(widgets.path()).has_value(); }));
    Json widget = configMap("w", value);
    widget.update({{"apiVersion", widgets.apiVersion()}, {"kind", "Widget"}});
    admin.create(widgets.path(), widget);
  };
  const Informer<std::string> informer(admin, widgets, {}, valueOf);
  ASSERT_TRUE(eventually([&] { return informer.problem().ends_with("is its CRD installed?"); }));
  EXPECT_FALSE(informer.synced());
  install("first");
  EXPECT_TRUE(comesToHold(informer, {"first"}));
  EXPECT_FALSE(informer.missing());

  plane.kubectl({"delete", "crd", "widgets.example.com"}).checked();
  EXPECT_TRUE(eventually([&] { return informer.missing() && informer.list()->empty(); }));
  install("second");
  EXPECT_TRUE(comesToHold(informer, {"second"}));

  Config config = anonymousConfig();
  config.token = newToken("robot");
  Client robot(config);
  const Informer<std::string> refused(robot, widgets, {}, valueOf);
  ASSERT_TRUE(eventually([&] { return !refused.problem().empty(); }));
  EXPECT_THAT(refused.problem(), HasSubstr("cannot list resource \"widgets\""));
  plane
      .kubectl({"create", "clusterrolebinding", "robot", "--clusterrole=cluster-admin",
                "--serviceaccount=default:robot"})
      .checked();
  EXPECT_TRUE(comesToHold(refused, {"second"}));
}

ElectionOptions candidate(const std::string& identity, std::chrono::seconds lease) {
  return {"default", "leader", identity, lease, lease - 1s, 100ms};
}

/// Runs for office on a thread of its own.
std::jthread campaign(LeaderElection& election) {
  return std::jthread([&election](const std::stop_token& stop) { election.acquire(stop); });
}

TEST_F(Cluster, LeaseChangesHandsOnReleaseAndOnSilenceButIsNeverShared) {
  const std::string path =
      Resource{"coordination.k8s.io", "v1", "leases"}.path("default", "leader");
  // So long a lease passes on within the test only if it is released.
  std::optional<LeaderElection> first(std::in_place, admin, candidate("first", 1h));
  ASSERT_TRUE(first->acquire({}));

  Client client(throughNetwork());
  std::atomic<int> losses = 0;
  LeaderElection second(client, candidate("second", 8s), [&] { ++losses; });
  client.guardWrites([&] { return second.leading(); });
  const auto secondRuns = campaign(second);
  EXPECT_TRUE(consistently([&] { return first->leading() && !second.leading(); }, 1s));
  first.reset();
  ASSERT_TRUE(eventually([&] { return second.leading(); }));
  EXPECT_EQ(admin.get(path)["spec"]["leaseTransitions"].integer(), 1);

  LeaderElection third(admin, candidate("third", 1h));
  const auto thirdRuns = campaign(third);
  network.setCut(true);
  ASSERT_TRUE(eventually([&] { return third.leading(); }));
  EXPECT_FALSE(second.leading());
  EXPECT_TRUE(eventually([&] { return losses == 1; }));
  network.setCut(false);
  EXPECT_EQ(errorOf([&] { client.remove(path); }).reason, "NotLeader");

  // A renewal time long past, as from a holder whose clock is wrong, frees nothing.
  admin.patch(
      path, PatchType::Merge,
      {{"spec", {{"holderIdentity", "other"}, {"renewTime", "2001-01-01T00:00:00.000000Z"}}}});
  EXPECT_TRUE(eventually([&] { return !third.leading(); }));
  LeaderElection fourth(admin, candidate("fourth", 1h));
  const auto fourthRuns = campaign(fourth);
  EXPECT_TRUE(consistently([&] { return !fourth.leading(); }, 1s));

  EXPECT_THROW(LeaderElection(admin, {.leaseDuration = 5s}), std::invalid_argument);
}

TEST_F(Cluster, EventsAreCountedShownByKubectlAndRemadeOnceExpired) {
  const auto node =
      admin.create(Resource{"", "v1", "nodes"}.path(), {{"metadata", {{"name", "gpu-1"}}}});
  const Event event{{"v1", "Node", "", "gpu-1", node["metadata"]["uid"].string()},
                    EventType::Warning,
                    "Tainted",
                    "md0 is degraded"};
  const auto counts = [&] {
    std::vector<int> counts;
    admin.list(Resource{"", "v1", "events"}.path("default"),
               [&](json::View stored) { counts.push_back(stored["count"].integer()); },
               {.fields = "reason=Tainted"});
    return counts;
  };
  EventRecorder recorder(admin, "goodput");
  for (int i = 0; i < 3; ++i) recorder.record(event);
  ASSERT_TRUE(eventually([&] { return counts() == std::vector{3}; }));
  EXPECT_THAT(plane.kubectl({"describe", "node", "gpu-1"}).checked(),
              ContainsRegex("Warning +Tainted .*x3 over .* goodput +md0 is degraded"));

  plane.kubectl({"delete", "events", "--all"}).checked();
  recorder.record(event);
  EXPECT_TRUE(eventually([&] { return counts() == std::vector{4}; }));
}

}  // namespace
}  // namespace goodput::kube
