#include "health_fixture.h"

namespace goodput::fleet {

void HealthTest::applyPolicy(const std::string& name, const std::string& spec) {
  const std::string base = fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {{name: {0}}}
spec:
  nodeSelector: {{matchLabels: {{pool: {0}}}}}
  mode: Enforce
  budget: {{maxTainted: 100%}}
  rules:
    - {{check: RaidDegraded, clearAfter: 1s}}
    - {{check: NvmeThermal, for: 1s, clearAfter: 1s}}
    - {{check: GpuThermal, for: 1s, clearAfter: 1s}}
)",
                                       name);
  const auto merged = plane.kubectl(
      {"patch", "--local", "-f", "-", "-o", "json", "--type=merge", "-p", "spec: " + spec}, base);
  apply(merged.checked());
}

std::string HealthTest::check(const std::string& node, std::string_view name) {
  const auto report = resource("nodereports", node);
  for (const json::View entry : report["status"]["checks"].items()) {
    if (entry["name"].text() != name) continue;
    return fmt::format("{}/{}: {}", entry["state"].text(), entry["reason"].text(),
                       entry["evidence"].text());
  }
  return {};
}

std::string HealthTest::checkField(const std::string& node, std::string_view name,
                                   std::string_view field) {
  const auto report = resource("nodereports", node);
  for (const json::View entry : report["status"]["checks"].items()) {
    if (entry["name"].text() == name) return entry[field].string();
  }
  return {};
}

int HealthTest::count(const std::string& policy, std::string_view field) {
  return resource("nodehealthpolicies", policy)["status"][field].integer(-1);
}

std::vector<std::string> HealthTest::marks(const std::string& name) {
  const auto object = node(name);
  std::vector<std::string> marks;
  for (const auto& [key, value] : object["metadata"]["annotations"].fields())
    marks.emplace_back(key);
  for (const json::View entry : object["status"]["conditions"].items())
    marks.push_back(entry["type"].string());
  for (const json::View taint : object["spec"]["taints"].items())
    marks.push_back(taint["key"].string());
  std::erase_if(marks,
                [](const std::string& mark) { return mark.find("oodput") == std::string::npos; });
  return marks;
}

}  // namespace goodput::fleet
