#include <gmock/gmock.h>

#include <cctype>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::test {
namespace {

using namespace ::testing;

const Arguments kPrometheusOperator{"--api-versions=monitoring.coreos.com/v1/ServiceMonitor",
                                    "--api-versions=monitoring.coreos.com/v1/PrometheusRule"};

Result render(const Arguments& arguments) {
  return run(joined({"helm", "template", "goodput", sourcePath("helm/goodput")}, arguments));
}

TEST(MonitoringChart, FollowsThePrometheusOperatorsCrdsUnlessToldOtherwise) {
  const auto monitor = HasSubstr("kind: ServiceMonitor");
  const auto rules = HasSubstr("kind: PrometheusRule");
  const auto dashboards = HasSubstr("grafana_dashboard");

  EXPECT_THAT(render({}).checked(), Not(AnyOf(monitor, rules, dashboards)));
  EXPECT_THAT(render(kPrometheusOperator).checked(), AllOf(monitor, rules, Not(dashboards)));
  EXPECT_THAT(
      render(joined(kPrometheusOperator, {"--set=monitoring.alerts.enabled=false"})).checked(),
      AllOf(monitor, Not(rules)));
  EXPECT_THAT(render({"--set=monitoring.serviceMonitor.enabled=true",
                      "--set=monitoring.dashboards.enabled=true"})
                  .checked(),
              AllOf(monitor, Not(rules), dashboards));
}

TEST(MonitoringChart, LeavesOutAnAlertByNameAndRefusesAMisspeltOne) {
  const auto without = [](const std::string& alert) {
    return render(joined(kPrometheusOperator, {"--set=monitoring.alerts.without[0]=" + alert}));
  };
  EXPECT_THAT(without("GoodputLongHold").checked(),
              AllOf(HasSubstr("GoodputNoLeader"), Not(HasSubstr("GoodputLongHold"))));
  EXPECT_THAT(without("LongHold").err, HasSubstr("there is no alert named LongHold"));
}

TEST(MonitoringChart, PutsTheBaseUrlBeforeEachRunbookLinkIfThereIsOne) {
  const auto under = [](const std::string& base) {
    return render(joined(kPrometheusOperator, {"--set=monitoring.alerts.runbookBaseURL=" + base}))
        .checked();
  };
  const auto relative = HasSubstr("runbook_url: docs/on-call.md#");
  EXPECT_THAT(under("https://git.example.com/goodput/"),
              AllOf(HasSubstr("runbook_url: https://git.example.com/goodput/docs/on-call.md#"),
                    Not(relative)));
  // An upgrade with --reuse-values from an older release lacks the value.
  EXPECT_THAT(under("null"), relative);
}

TEST(Alerts, EachLinksToItsOwnSectionOfTheOnCallPage) {
  const std::string page = readFile(sourcePath("docs/on-call.md"));
  const std::string rules = readFile(sourcePath("helm/goodput/alerts/rules.yaml"));
  constexpr std::string_view mark = "- alert: ";
  int alerts = 0;
  for (auto at = rules.find(mark); at != std::string::npos; at = rules.find(mark, at), ++alerts) {
    at += mark.size();
    const std::string name = rules.substr(at, rules.find('\n', at) - at);
    std::string anchor = name;
    for (char& letter : anchor) letter = static_cast<char>(std::tolower(letter));

    EXPECT_THAT(rules, HasSubstr("runbook_url: docs/on-call.md#" + anchor + "\n"));
    EXPECT_THAT(page, HasSubstr("\n## " + name + "\n"));
  }
  EXPECT_GT(alerts, 0);
}

TEST(Alerts, FireWhenTheyShouldAndNotBefore) {
  const std::string manifest =
      render({"--set=monitoring.alerts.enabled=true", "--show-only=templates/monitoring.yaml"})
          .checked();
  const TempDir files{{"rules.yaml", manifest.substr(manifest.find("  groups:"))},
                      {"tests.yaml", readFile(sourcePath("tests/operator/alerts.yaml"))}};

  const Result verdict = run({"promtool", "test", "rules", files / "tests.yaml"});
  EXPECT_TRUE(verdict.ok()) << verdict.out << verdict.err;
}

}  // namespace
}  // namespace goodput::test
