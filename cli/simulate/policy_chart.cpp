#include "cli/simulate/policy_chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/figures.h"
#include "cli/report/plot.h"

namespace goodput::cli {
namespace {

/// The share of a panel that its longest bar takes. The rest is for that bar's figure.
constexpr double longestBar = 0.75;

struct Bar {
  double size = 0;
  std::string figure;
};

/// A bar for each policy.
struct Panel {
  std::string title;
  const char* style;
  std::vector<Bar> bars;

  double largest() const { return std::ranges::max(bars, {}, &Bar::size).size; }
};

Bar waitBar(const sim::Wait& wait) {
  const auto seconds = wait.meanSeconds();
  return {seconds.value_or(0), seconds ? span(model::fromSeconds(*seconds)) : "no jobs"};
}

/// The index of the highest read rate that has jobs; absent unless a lower one has jobs too.
std::optional<std::size_t> heaviestReaders(const sim::JobMix& mix,
                                           const sim::ScalingOutcome& outcome) {
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < mix.appetites.size(); ++i) {
    if (outcome.waitByAppetite[i].jobs > 0) used.push_back(i);
  }
  if (used.size() < 2) return std::nullopt;
  return std::ranges::max(used, {}, [&](std::size_t i) { return mix.appetites[i].value; });
}

std::vector<Panel> panelsOf(const sim::Scenario& scenario, const sim::Study& study) {
  Panel costs{"Cost of a productive GPU-hour", "series1"};
  Panel waits{"Mean wait of all jobs", "series0"};
  Panel heavyWaits{"Mean wait of the heaviest readers", "series0"};
  const auto heaviest = heaviestReaders(scenario.jobs, study.scaling.front().second);
  for (const auto& [name, outcome] : study.scaling) {
    const auto cost = outcome.costPerProductiveGpuHour();
    costs.bars.push_back({cost.value_or(0), cost ? money(cost) : "no work done"});
    waits.bars.push_back(waitBar(outcome.wait));
    if (heaviest) heavyWaits.bars.push_back(waitBar(outcome.waitByAppetite[*heaviest]));
  }
  if (!heaviest) return {costs, waits};
  return {costs, waits, heavyWaits};
}

}  // namespace

html::Html policyChart(const sim::Scenario& scenario, const sim::Study& study,
                       std::string_view note) {
  const std::vector<Panel> panels = panelsOf(scenario, study);
  const double row = 1.0 / static_cast<double>(study.scaling.size() + 1);
  const double width = 1.0 / static_cast<double>(panels.size());
  html::Plot plot("Cost and waiting by policy", 860, 28 / row, 130);
  const auto middleOf = [&](std::size_t i) { return 1 - (static_cast<double>(i) + 1.5) * row; };
  for (std::size_t i = 0; i < study.scaling.size(); ++i)
    plot.rowLabel(middleOf(i), study.scaling[i].first);

  // The waits share a scale, so that their bars compare across panels.
  const double longestWait = std::max(panels[1].largest(), panels.back().largest());
  for (double x = 0; const Panel& panel : panels) {
    const double most = html::roundedUp(&panel == &panels.front() ? panel.largest() : longestWait);
    plot.label(x, 1 - row / 2, panel.title);
    for (std::size_t i = 0; const auto& [size, figure] : panel.bars) {
      const double length = size / most * longestBar * width;
      plot.box(x, middleOf(i) - 0.35 * row, length, 0.7 * row, panel.style,
               fmt::format("{}, {}: {}", panel.title, study.scaling[i].first, figure));
      plot.label(x + length + 0.008, middleOf(i++), figure);
    }
    x += width;
  }
  plot.label(0, -0.8 * row, clipped(note, 110));
  return plot.finish();
}

}  // namespace goodput::cli
