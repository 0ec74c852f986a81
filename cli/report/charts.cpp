#include "cli/report/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/output/figures.h"
#include "cli/report/plot.h"

namespace goodput::cli::html {
namespace {

using Cell = Timeline::Cell;
using Row = model::ByName<std::vector<Cell>>::value_type;

constexpr double pageWidth = 1030;
constexpr std::size_t mostRows = 100;
constexpr int tilesPerRow = 32;
constexpr std::size_t seriesColours = 8;

/// The causes of a timeline, dearest first, and a colour for each.
class Causes {
 public:
  explicit Causes(const Timeline& timeline) {
    for (const auto& column : timeline.columns) all_.add(column.rates);
    std::ranges::sort(all_.badput, std::greater(),
                      [&](const auto& each) { return sizeOf(each.amount); });
  }

  bool priced() const { return all_.lost().cost > 0; }
  double sizeOf(const model::Amount& amount) const { return priced() ? amount.cost : amount.gpus; }
  const std::vector<model::Badput>& list() const { return all_.badput; }

  std::string styleOf(std::string_view cause) const {
    std::size_t place = 0;
    for (const auto& [blame, amount] : all_.badput) {
      if (blame.cause == model::unexplained) continue;
      if (blame.cause == cause) return fmt::format("series{}", place % seriesColours);
      ++place;
    }
    return "plain";
  }

  Html key(const std::string& plain) const {
    std::vector<std::pair<std::string, std::string>> entries;
    for (const auto& [blame, amount] : all_.badput) {
      if (blame.cause != model::unexplained)
        entries.emplace_back(styleOf(blame.cause), blame.cause);
    }
    entries.emplace_back("plain", plain);
    return legend(entries);
  }

 private:
  model::Split all_;
};

std::string tipOf(const Timeline& timeline, const Row& row, std::size_t column) {
  const Cell& cell = row.second[column];
  const auto fraction = cell.productive.value();
  return fmt::format("{}, {}: {}{}{}", row.first, minuteOf(timeline.startOf(column)),
                     fraction ? percent(fraction) + " productive" : "idle or unmeasured",
                     cell.cause.empty() ? "" : ", ", cell.cause);
}

void drawCell(Plot& plot, const Cell& cell, double x, double y, double width, double height,
              const std::string& tip) {
  if (!cell.present) return;
  const auto fraction = cell.productive.value();
  const auto style =
      fraction ? fmt::format("heat{}", std::min(4, static_cast<int>(*fraction * 5))) : "idle";
  plot.box(x, y, width * 0.92, height * 0.88, style, tip);
  if (cell.faulty) plot.box(x, y, width * 0.92, height * 0.2, "fault", tip);
}

Plot::Ticks timesOf(const Timeline& timeline) {
  return [&](double share) {
    return minuteOf(timeline.from +
                    model::fromSeconds(model::toSeconds(timeline.to - timeline.from) * share));
  };
}

/// The nodes that had faults, and then those that lost most, in the order of their names.
std::vector<const Row*> worstRows(const Timeline& timeline) {
  std::vector<const Row*> rows;
  for (const Row& row : timeline.nodes) rows.push_back(&row);
  std::ranges::stable_sort(rows, std::greater(), [](const Row* row) {
    double lost = 0;
    for (const Cell& cell : row->second) lost += 1 - cell.productive.value().value_or(1);
    return std::pair(std::ranges::any_of(row->second, &Cell::faulty), lost);
  });
  rows.resize(std::min(rows.size(), mostRows));
  std::ranges::sort(rows, {}, [](const Row* row) { return row->first; });
  return rows;
}

Html heatOverTime(const Timeline& timeline) {
  const auto rows = worstRows(timeline);
  std::size_t longest = 0;
  for (const Row* row : rows) longest = std::clamp<std::size_t>(columnsOf(row->first), longest, 32);
  const auto count = static_cast<double>(rows.size());
  Plot plot("Each node's productivity over time", pageWidth, 18 * count,
            std::max(56.0, 12 + 7.5 * static_cast<double>(longest)));
  const double width = 1.0 / static_cast<double>(timeline.columns.size());
  for (double y = 1; const Row* row : rows) {
    y -= 1 / count;
    plot.rowLabel(y + 0.44 / count, clipped(row->first, 32));
    for (std::size_t i = 0; i < row->second.size(); ++i) {
      drawCell(plot, row->second[i], width * static_cast<double>(i), y, width, 1 / count,
               tipOf(timeline, *row, i));
    }
  }
  plot.xAxis(timesOf(timeline), "UTC");
  if (rows.size() == timeline.nodeCount()) return plot.finish();
  return plot.finish() + paragraph(fmt::format("These are the worst {} of {} nodes.", rows.size(),
                                               timeline.nodeCount()));
}

Html heatNow(const Timeline& timeline) {
  const double rows = std::ceil(static_cast<double>(timeline.nodes.size()) / tilesPerRow);
  Plot plot("Each node's productivity", pageWidth, 33 * rows, 0);
  for (int i = 0; const Row& row : timeline.nodes) {
    const auto [line, place] = std::div(i++, tilesPerRow);
    drawCell(plot, row.second.front(), 1.0 * place / tilesPerRow, 1 - (line + 1) / rows,
             1.0 / tilesPerRow, 1 / rows, tipOf(timeline, row, 0));
  }
  return plot.finish();
}

Html badputOverTime(const Timeline& timeline, const Causes& causes) {
  const auto meanOf = [&](const Timeline::Column& column, const model::Amount& amount) {
    return causes.sizeOf(amount) / std::max(column.samples, 1);
  };
  double most = 0;
  for (const auto& column : timeline.columns)
    most = std::max(most, meanOf(column, column.rates.lost()));
  most = roundedUp(most);

  Plot plot("Badput by cause over time", pageWidth, 200);
  plot.yAxis([&](double share) { return quantity(share * most); });
  plot.xAxis(timesOf(timeline), "UTC");
  const double width = 1.0 / static_cast<double>(timeline.columns.size());
  for (std::size_t i = 0; const auto& column : timeline.columns) {
    double stacked = 0;
    for (const auto& [blame, total] : causes.list()) {
      const double mean = meanOf(column, column.rates.lostTo(blame.cause));
      if (mean <= 0) continue;
      plot.box(width * static_cast<double>(i), stacked / most, width * 0.92, mean / most,
               causes.styleOf(blame.cause),
               fmt::format("{}, {}: {}", blame.cause, minuteOf(timeline.startOf(i)), money(mean)));
      stacked += mean;
    }
    ++i;
  }
  return plot.finish() + causes.key("Unexplained");
}

Html badputNow(const Causes& causes) {
  const double most = roundedUp(causes.sizeOf(causes.list().front().amount));
  const auto count = static_cast<double>(causes.list().size());
  Plot plot("Badput by cause", pageWidth, 28 * count, 150);
  plot.xAxis([&](double share) { return quantity(share * most); });
  for (double y = 1; const auto& [blame, amount] : causes.list()) {
    y -= 1 / count;
    plot.rowLabel(y + 0.4 / count, clipped(blame.cause, 20));
    plot.box(0, y, causes.sizeOf(amount) / most, 0.8 / count, causes.styleOf(blame.cause),
             blame.cause + ": " + money(causes.sizeOf(amount)));
  }
  return plot.finish();
}

Html scatter(const Timeline& timeline, const Causes& causes, Timeline::Mean Cell::* reading,
             double scale, const std::string& title) {
  double most = -1;
  for (const auto& [name, cells] : timeline.nodes) {
    for (const Cell& cell : cells) {
      if (cell.productive.value()) most = std::max(most, (cell.*reading).value().value_or(-1));
    }
  }
  if (most < 0) return paragraph(title + " was not measured on any node at work.");
  most = roundedUp(most * scale);

  Plot plot("Productivity against " + title, pageWidth / 2, 220, 44);
  plot.yAxis(percent);
  plot.xAxis([&](double share) { return fmt::format("{:g}", share * most); }, title);
  // Dots that would hide each other are drawn once, which bounds the page on any fleet.
  std::set<std::tuple<long, long, std::string>> drawn;
  for (const Row& row : timeline.nodes) {
    for (std::size_t i = 0; i < row.second.size(); ++i) {
      const Cell& cell = row.second[i];
      const auto x = (cell.*reading).value();
      const auto y = cell.productive.value();
      if (!x || !y) continue;
      const double share = *x * scale / most;
      if (!drawn.emplace(std::lround(share * 100), std::lround(*y * 50), cell.cause).second)
        continue;
      plot.dot(share, *y, causes.styleOf(cell.cause), tipOf(timeline, row, i));
    }
  }
  return plot.finish();
}

}  // namespace

Html charts(const Timeline& timeline) {
  const Causes causes(timeline);
  const bool present = timeline.columns.size() == 1;
  const Html heatKey = legend({{"heat0", "under 20%"},
                               {"heat1", "20-40%"},
                               {"heat2", "40-60%"},
                               {"heat3", "60-80%"},
                               {"heat4", "80% and over"},
                               {"idle", "idle or unmeasured"},
                               {"fault", "underlined: a fault of the node"}});
  const Html badput = causes.list().empty() ? paragraph("No GPU time was lost.")
                      : present             ? badputNow(causes)
                                            : badputOverTime(timeline, causes);
  const Html pair =
      Html{"<div class=\"pair\">"} +
      scatter(timeline, causes, &Cell::readMBps, 1, "Read throughput (MB/s)") +
      scatter(timeline, causes, &Cell::latencySeconds, 1000, "Mean read latency (ms)") +
      Html{"</div>"};
  return section(
             "Fleet heat map",
             "How much of its allocated GPU time each node put to use. Point at a cell for more.",
             (present ? heatNow(timeline) : heatOverTime(timeline)) + heatKey) +
         section("Badput by cause",
                 causes.priced() ? "What allocated GPUs that produced nothing cost an hour."
                 : present       ? "The percentage of GPU time that produced nothing."
                                 : "How many allocated GPUs' worth of time produced nothing.",
                 badput) +
         section("GPU productivity against storage",
                 "A dot is one node at one time. Low dots at a wall of throughput, or at high "
                 "latency, are waiting for data.",
                 pair + causes.key("No finding"));
}

}  // namespace goodput::cli::html
