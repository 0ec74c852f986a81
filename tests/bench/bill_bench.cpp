// A full history of the bill on a real API server: what it takes in etcd, and how fast it is read.
#include <nlohmann/json.hpp>

#include <numeric>
#include <random>

#include "api/cost_report.h"
#include "api/kinds.h"
#include "figures.h"
#include "fleet/cluster.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kTeams = 1000;
constexpr int kJobsADay = 20;

/// Each team runs that many new jobs in two pools, with names and figures that never repeat.
model::CostReport busyPeriod(model::Time from, model::Time through, std::mt19937& random) {
  const auto amount = [&] {
    const double gpus = std::uniform_real_distribution(0.0, 500.0)(random);
    return model::Amount{.gpus = gpus, .cost = gpus * 4.0125};
  };
  model::CostReport report{from, through};
  for (int team = 0; team < kTeams; ++team) {
    for (int job = 0; job < kJobsADay; ++job) {
      model::Split split{.productive = amount(), .unmeasured = amount()};
      for (const char* cause : {"RemoteStorageSlow", "Unexplained"})
        split.addBadput({cause}, amount());
      report.lines[{fmt::format("team-{}", team), job % 2 == 0 ? "h100" : "a100",
                    fmt::format("Job/train-{:08x}", random()), "main",
                    fmt::format("cost-center={},run={:08x},team=team-{}", team % 40, random(),
                                team)}] = {split, amount().cost};
    }
  }
  report.condense();
  return report;
}

}  // namespace

void measure(Targets& targets) {
  fleet::Cluster cluster(test::ControlPlaneOptions{});
  cluster.install();
  std::mt19937 random(1);
  std::vector<double> megabytes;
  const auto store = [&](api::Period period, model::Time from, model::Time through) {
    const Json object = api::encodeCostReport(period, busyPeriod(from, through, random));
    megabytes.push_back(static_cast<double>(object.dump().size()) / 1e6);
    cluster.client.create(api::costReports.path(), object);
  };
  const model::Time today = model::dayOf(kube::wallClock());
  for (auto day = today - model::daysKept; day <= today; day += 24h)
    store(api::Period::Day, day, day + 24h);
  for (int ago = model::monthsKept; ago >= 0; --ago) {
    store(api::Period::Month, model::monthOf(today, -ago),
          std::min(today, model::monthOf(today, 1 - ago)));
  }
  targets.atMost("The largest report", std::ranges::max(megabytes), 1.5, " MB");
  targets.atMost("All reports", std::accumulate(megabytes.begin(), megabytes.end(), 0.0), 100,
                 " MB");

  const std::string lastMonth = api::costReportName(api::Period::Month, model::monthOf(today, -1));
  for (const std::string& period : {"--month=" + lastMonth, std::string("--since=30d")}) {
    std::vector<double> seconds;
    std::generate_n(std::back_inserter(seconds), 5, [&] {
      return wallSeconds([&] {
        test::run({test::program("kubectl-goodput"), "--kubeconfig", cluster.plane.kubeconfig(),
                   "cost", period, "--by=label:team"})
            .checked();
      });
    });
    targets.atMost("cost " + period + " --by=label:team, the slowest of 5",
                   std::ranges::max(seconds), 2, " s");
  }
}

}  // namespace goodput::bench
