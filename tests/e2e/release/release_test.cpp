// The ways to install and upgrade.
#include <fmt/core.h>

#include "fleet/fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kPool = R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 3600}}
)";

TEST(Manifests, AreWhatTheChartRenders) {
  const test::TempDir fresh;
  test::run({test::sourcePath("scripts/manifests"), fresh.path()}).checked();
  const auto difference = test::run({"diff", "-ru", test::sourcePath("deploy"), fresh.path()});
  EXPECT_TRUE(difference.ok()) << "run scripts/manifests\n" << difference.out;
}

TEST(Chart, HasTheCrdsAndRendersWhereverItIsCopied) {
  const test::TempDir elsewhere;
  test::run({"cp", "-a", test::sourcePath("helm/goodput"), elsewhere.path()}).checked();
  const auto difference =
      test::run({"diff", "-ru", test::sourcePath("crds"), elsewhere / "goodput/definitions"});
  EXPECT_TRUE(difference.ok()) << "run scripts/manifests\n" << difference.out;
  EXPECT_THAT(test::run({"helm", "template", elsewhere / "goodput"}).checked(),
              HasSubstr("name: gpupools.goodput.dev"));
}

class Release : public ClusterTest {
 protected:
  Release() : ClusterTest(test::ControlPlaneOptions{}) {
    fleet.addNode("gpu-0", {.hardware = {.arrays = {RaidArray::memberFailed()}}});
  }

  void enforce(const std::string& examples) const {
    plane.awaitCrds();
    kubectl({"apply", "-f", examples + "/node-health-policy.yaml"});
    kubectl({"patch", "nodehealthpolicy/gpu-nodes", "--type=merge", "-p", "spec: {mode: Enforce}"});
  }

  std::string scrapeFlag() const {
    return fmt::format("--scrape=monitoring/app.kubernetes.io/name=prometheus-node-exporter:{}",
                       fleet.nodeExporterPort());
  }

  void expectThePrefixToDoTheMainJob();

  test::TempDir prefix;
};

TEST_F(Release, PlainKubectlInstallsIt) {
  for (const char* manifests : {"crds", "deploy/goodput.yaml", "deploy/permissions.yaml"}) {
    kubectl({"apply", "-f", test::sourcePath(manifests)});
  }
  enforce(test::sourcePath("examples"));
  // The manifests name the exporters' usual ports, which a test may not take.
  Operator replica({"goodput-operator", "--listen=:0", "--namespace=goodput-system", scrapeFlag()},
                   plane.kubeconfigFor(kNamespace, "goodput"));
  replica.start();
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-0")));
}

void Release::expectThePrefixToDoTheMainJob() {
  plane
      .helm({"install", "goodput", prefix / "share/goodput/helm/goodput", "-n", kNamespace,
             "--set=permissions.taint=true"})
      .checked();
  enforce(prefix / "share/goodput/examples");
  const test::Process replica({prefix / "bin/goodput-operator", "--listen=127.0.0.1:0",
                               "--namespace=goodput-system", scrapeFlag(),
                               "--kubeconfig=" + plane.kubeconfigFor(kNamespace, "goodput")});

  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-0"))) << replica.log();
  const test::Arguments nodes{prefix / "bin/kubectl-goodput", "nodes",
                              "--kubeconfig=" + plane.kubeconfig()};
  ASSERT_EVENTUALLY(test::run(nodes).out, HasSubstr("RaidDegraded"));
  EXPECT_THAT(test::run({prefix / "bin/goodput-agent", "--once"}).checked(),
              HasSubstr("node_cpu_seconds_total"));
}

TEST_F(Release, WhatCMakeInstallsDoesTheMainJobByItself) {
  test::run({"cmake", "--install", test::program(".."), "--prefix", prefix.path()}).checked();
  expectThePrefixToDoTheMainJob();
}

TEST_F(Release, SoDoesThePackage) {
  const test::TempDir packages;
  test::run({"cpack", "--config", test::program("../CPackConfig.cmake"), "-G", "TGZ", "-B",
             packages.path(), "-D", "CPACK_PACKAGE_FILE_NAME=goodput"})
      .checked();
  test::run(
      {"tar", "-xf", packages / "goodput.tar.gz", "--strip-components=1", "-C", prefix.path()})
      .checked();
  expectThePrefixToDoTheMainJob();
}

TEST_F(Release, AnUpgradeBringsTheCrdsUpToDateAndKeepsTotals) {
  // An earlier release: this chart, less one field of a CRD.
  test::run({"cp", "-rL", test::sourcePath("helm/goodput"), prefix.path()}).checked();
  test::run({"sed", "-i", "s/^\\( *\\)ioCPUs:/\\1earlier:/",
             prefix / "goodput/definitions/gpupools.yaml"})
      .checked();
  plane
      .helm({"install", "goodput", prefix / "goodput", "-n", kNamespace,
             "--set=interval=500ms,agent.enabled=false,telemetry.exporters=null"})
      .checked();
  plane.awaitCrds();
  apply(kPool);
  Operator& earlier = startOperator();
  const auto total = [&](const char* field) {
    return resource("gpupools", "h100")["status"]["totals"][field].dump();
  };
  const auto cost = [&] { return std::atof(total("cost").c_str()); };
  ASSERT_EVENTUALLY(cost(), Gt(3));
  earlier.stop();
  const auto before = std::pair(total("since"), cost());
  const auto schema = [&] { return kubectl({"get", "crd/gpupools.goodput.dev", "-o=json"}); };
  ASSERT_THAT(schema(), Not(HasSubstr("ioCPUs")));

  install();
  EXPECT_THAT(schema(), HasSubstr("ioCPUs"));
  EXPECT_EQ(std::pair(total("since"), cost()), before);
  startOperator();
  ASSERT_EVENTUALLY(cost(), Gt(before.second));
  EXPECT_EQ(total("since"), before.first);
}

}  // namespace
}  // namespace goodput::fleet
