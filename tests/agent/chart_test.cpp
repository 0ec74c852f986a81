#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "json/value.h"
#include "rig/agent_client.h"
#include "support/control_plane.h"
#include "support/paths.h"

namespace goodput::agent {
namespace {

using testing::IsEmpty;

/// What a pod may do beyond an unprivileged one with read-only /proc and /sys.
std::vector<std::string> privileges(json::View pod) {
  const auto container = pod["containers"].items().at(0);
  auto found = container["securityContext"]["capabilities"]["add"].strings();
  const auto note = [&](bool has, std::string_view what) {
    if (has) found.emplace_back(what);
  };
  note(container["securityContext"]["privileged"].flag(), "privileged");
  note(!pod["securityContext"]["runAsNonRoot"].flag(), "root");
  note(pod["automountServiceAccountToken"].flag(true), "token");
  note(pod["hostNetwork"].flag(), "hostNetwork");
  note(bool(pod["runtimeClassName"]), pod["runtimeClassName"].text());
  for (const auto mount : container["volumeMounts"].items()) {
    const auto name = mount["name"].text();
    note(name != "proc" && name != "sys", mount["mountPath"].text());
    note(!mount["readOnly"].flag(), "writable");
  }
  return found;
}

/// One page from the pod's own command, with this machine for the host.
rig::Series runHere(json::View pod) {
  test::Arguments command{test::program("goodput-agent"), "--once"};
  for (auto argument : pod["containers"].items().at(0)["args"].strings()) {
    if (argument == "--root=/host/root") continue;
    if (const auto at = argument.find("=/host/"); at != std::string::npos)
      argument.erase(at + 1, 5);
    command.push_back(argument);
  }
  return rig::parseSeries(test::run(command).checked());
}

TEST(AgentChart, IsUnprivilegedUntilASwitchAddsASourceAndWhatThatNeeds) {
  const test::ControlPlane plane({.apiServerFlags = {"--allow-privileged=true"}});
  const auto accepted = [&](const std::string& values) {
    const auto manifest = plane.helm({"template", "goodput", test::sourcePath("helm/goodput"), "-s",
                                      "templates/agent.yaml", "-f", "-"},
                                     "agent: {" + values + "}");
    return json::Document(
        plane.kubectl({"create", "--dry-run=server", "-o=json", "-f", "-"}, manifest.checked())
            .checked());
  };
  const auto plain = accepted("");
  const auto plainPod = plain["spec"]["template"]["spec"];
  EXPECT_THAT(privileges(plainPod), IsEmpty());
  EXPECT_EQ(plainPod["tolerations"].dump(), R"([{"operator":"Exists"}])");

  Json unmounted = Json::parse(plainPod.dump());
  for (Json& volume : unmounted["volumes"]) volume.erase("hostPath");
  plane.kubectl({"label", "namespace/default", "pod-security.kubernetes.io/warn=restricted"})
      .checked();
  const Json podTemplate{{"apiVersion", "v1"},
                         {"kind", "PodTemplate"},
                         {"metadata", {{"name", "agent"}}},
                         {"template", {{"spec", unmounted}}}};
  EXPECT_EQ(plane.kubectl({"create", "--dry-run=server", "-f", "-"}, podTemplate.dump()).err, "");

  const test::TempDir data;
  const auto paths = "probes: {paths: ['" + data / "a b" + "']";
  for (const auto& [values, source, needs] :
       std::vector<std::tuple<std::string, std::string, std::vector<std::string>>>{
           {"smart: true", "smart", {"privileged", "root", "/host/dev"}},
           {"hostNetwork: true", "ethtool", {"hostNetwork"}},
           {"mountStatistics: true", "mountstats", {"root"}},
           {"nvml: {enabled: true}", "nvml", {"nvidia"}},
           {paths + "}", "probe", {"/host/root"}},
           {paths + ", asRoot: true}", "probe", {"DAC_READ_SEARCH", "root", "/host/root"}}}) {
    const auto daemonSet = accepted(values);
    const auto pod = daemonSet["spec"]["template"]["spec"];
    const auto success = "node_scrape_collector_success{collector='" + source + "'}";
    EXPECT_EQ(privileges(pod), needs) << values;
    EXPECT_TRUE(runHere(pod).contains(success)) << values;
    EXPECT_FALSE(runHere(plainPod).contains(success)) << values;
  }
}

}  // namespace
}  // namespace goodput::agent
