// Neither Argo CD nor Flux runs here. These tests take the examples through the same steps.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>
#include <sstream>

#include "fleet/fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

/// The objects in a YAML text, by "KIND NAMESPACE/NAME".
std::map<std::string, Json> objectsIn(const std::string& yaml) {
  std::istringstream stream(
      test::run({"kubectl", "patch", "--local", "--type=merge", "-p={}", "-o=json", "-f", "-"},
                yaml)
          .checked());
  std::map<std::string, Json> objects;
  for (Json object; stream >> std::ws, !stream.eof();) {
    stream >> object;
    objects[fmt::format("{} {}/{}", object.value("kind", ""),
                        object["metadata"].value("namespace", ""),
                        object["metadata"].value("name", ""))] = object;
  }
  return objects;
}

Json exampleSpec(const std::string& name) {
  const std::string text = test::readFile(test::sourcePath("examples/gitops/" + name));
  return objectsIn(text).begin()->second["spec"];
}

/// As Argo CD's repository server renders the example.
std::string renderApplication(const test::Arguments& more = {}) {
  const Json spec = exampleSpec("argo-cd.yaml");
  const Json& helm = spec["source"]["helm"];
  return test::run(test::joined(
                       {"helm", "template", helm["releaseName"], test::sourcePath("helm/goodput"),
                        "-n", spec["destination"]["namespace"], "-f", "-"},
                       more),
                   helm["valuesObject"].dump())
      .checked();
}

TEST(Rendering, GivesTheSameTwiceWithEverySourceOfCertificates) {
  for (const char* values : {"scheduler.enabled=true,networkPolicy.enabled=true",
                             "certManager.issuerRef.name=ca", "expander.tlsSecret=given"}) {
    const std::string first = renderApplication({"--set", values});
    EXPECT_THAT(first, AllOf(HasSubstr("--admission-listen"), HasSubstr("--expander-listen")));
    EXPECT_EQ(renderApplication({"--set", values}), first) << values;
  }
}

TEST(Rendering, TheCleanUpIsTheOnlyHookAndCanBeLeftOut) {
  const std::string withoutHooks = renderApplication({"--no-hooks"});
  EXPECT_THAT(renderApplication(), HasSubstr("helm.sh/hook: post-delete"));
  EXPECT_EQ(objectsIn(renderApplication({"--set=cleanup.enabled=false"})), objectsIn(withoutHooks));
}

class Examples : public ClusterTest {
 protected:
  Examples() : ClusterTest(test::ControlPlaneOptions{}) {}
};

TEST_F(Examples, ArgoCdIgnoresExactlyWhatTheOperatorWritesAndASyncKeepsIt) {
  const std::string manifests = renderApplication({"--no-hooks"});
  const auto live = [&] {
    auto objects = objectsIn(plane.kubectl({"get", "-o=yaml", "-f", "-"}, manifests).checked());
    for (auto& [name, object] : objects) {
      object.erase("status");
      for (const char* counter : {"generation", "resourceVersion"})
        object["metadata"].erase(counter);
    }
    return objects;
  };
  apply(manifests);
  plane.awaitCrds();
  const auto before = live();

  startOperator().stop();

  const auto after = live();
  std::set<std::string> written;
  for (const auto& [name, object] : after) {
    for (const Json& change : Json::diff(before.at(name), object)) {
      written.insert(name + " " + change.value("path", ""));
    }
  }
  std::set<std::string> ignored;
  const Json spec = exampleSpec("argo-cd.yaml");
  for (const Json& rule : spec["ignoreDifferences"]) {
    for (const Json& pointer : rule["jsonPointers"]) {
      ignored.insert(fmt::format("{} {}/{} {}", rule.value("kind", ""), rule.value("namespace", ""),
                                 rule.value("name", ""), pointer.get<std::string>()));
    }
  }
  EXPECT_THAT(written, AllOf(Not(IsEmpty()), ContainerEq(ignored)));

  apply(renderApplication({"--no-hooks"}));
  EXPECT_EQ(live(), after);
}

TEST_F(Examples, FluxSeesNoDriftOnceTheOperatorHasRun) {
  const Json spec = exampleSpec("flux.yaml");
  const std::string release = spec["releaseName"];
  const std::string ns = spec["targetNamespace"];
  plane
      .helm({"install", release, test::sourcePath("helm/goodput"), "-n", ns, "-f", "-"},
            spec["values"].dump())
      .checked();
  plane.awaitCrds();

  startOperator().stop();

  EXPECT_THAT(kubectl({"get", "mutatingwebhookconfigurations", "-o=json"}), HasSubstr("caBundle"));
  const auto drift = plane.kubectl(
      {"diff", "--server-side", "--force-conflicts", "--field-manager=helm-controller", "-f", "-"},
      plane.helm({"get", "manifest", release, "-n", ns}).checked());
  EXPECT_TRUE(drift.ok()) << drift.out << drift.err;
}

using ArgoCdHooks = ClusterTest;

// Argo CD makes all of a deletion's hooks at once, in any order.
TEST_F(ArgoCdHooks, TheCleanUpSucceedsThoughItsJobStartsBeforeItHasRights) {
  fleet.addNode("gpu-0",
                {.taints = {{"startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming"}}});
  const auto hooks = objectsIn(renderApplication({"-s", "templates/cleanup.yaml"}));
  const auto job = [&] { return plane.get({"job/goodput-cleanup", "-n", kNamespace}); };

  apply(hooks.at("ServiceAccount goodput-system/goodput-cleanup").dump());
  apply(hooks.at("Job goodput-system/goodput-cleanup").dump());
  ASSERT_EVENTUALLY(job()["status"]["failed"].integer(), Gt(0));
  for (const auto& [name, hook] : hooks) apply(hook.dump());

  ASSERT_EVENTUALLY(condition(job(), "Complete"), StartsWith("True"));
  EXPECT_EQ(node("gpu-0")["spec"]["taints"].dump(), "null");
}

TEST(Publishing, ATagThatIsNotTheChartsVersionIsRefused) {
  const auto result = test::run({test::sourcePath("scripts/publish"), "127.0.0.1:1", "v0.0.1"});
  EXPECT_FALSE(result.ok());
  EXPECT_THAT(result.err, HasSubstr("the chart's version is not 0.0.1"));
}

}  // namespace
}  // namespace goodput::fleet
