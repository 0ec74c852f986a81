#include "model/economics/cost_report.h"

#include <algorithm>
#include <set>
#include <vector>

#include "model/economics/accounts.h"

namespace goodput::model {
namespace {

using Lines = std::map<Payer, Charge>;

/// Calls `visit(key, value)` with views into `labels`.
template <typename Visit>
void forEachLabel(std::string_view labels, Visit visit) {
  while (!labels.empty()) {
    const std::string_view pair = labels.substr(0, labels.find(','));
    const std::string_view key = pair.substr(0, pair.find('='));
    visit(key, pair.substr(std::min(key.size() + 1, pair.size())));
    labels.remove_prefix(std::min(pair.size() + 1, labels.size()));
  }
}

template <typename Rename>
Lines renamed(const Lines& lines, Rename rename) {
  Lines merged;
  for (const auto& [payer, charge] : lines) {
    Payer copy = payer;
    rename(copy);
    merged[std::move(copy)].add(charge);
  }
  return merged;
}

/// The label with the most values; empty if none has two.
std::string mostVariedLabel(const Lines& lines) {
  std::map<std::string_view, std::set<std::string_view>> values;
  for (const auto& [payer, charge] : lines) {
    forEachLabel(payer.labels, [&](auto key, auto value) { values[key].insert(value); });
  }
  const auto most =
      std::ranges::max_element(values, {}, [](const auto& each) { return each.second.size(); });
  return most == values.end() || most->second.size() < 2 ? "" : std::string(most->first);
}

Lines withoutValuesOf(std::string_view key, const Lines& lines) {
  return renamed(lines, [&](Payer& payer) {
    if (const auto value = payer.label(key)) {
      payer.labels.replace(value->data() - payer.labels.data(), value->size(), others);
    }
  });
}

Lines takeDearest(Lines& lines, std::size_t count) {
  std::vector<Lines::iterator> named;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->first.workload != others) named.push_back(line);
  }
  std::ranges::stable_sort(named, std::greater(), [](Lines::iterator line) {
    const Amount total = line->second.split.total();
    return std::pair(total.cost, total.gpus);
  });
  named.resize(std::min(count, named.size()));
  Lines dearest;
  for (const auto line : named) dearest.insert(lines.extract(line));
  return dearest;
}

/// One namespace's lines.
Lines condensed(Lines lines, std::size_t most) {
  if (lines.size() <= most) return lines;
  const auto unnamed = [](Payer& payer) { payer.workload = others; };
  // Labels say which team pays, so names get only the room that the labels leave.
  const std::size_t unnamedLines = renamed(lines, unnamed).size();
  Lines dearest = takeDearest(lines, unnamedLines <= most ? most - unnamedLines : most / 4);
  lines = renamed(lines, unnamed);
  while (dearest.size() + lines.size() > most) {
    const std::string key = mostVariedLabel(lines);
    if (key.empty()) break;
    lines = withoutValuesOf(key, lines);
  }
  if (dearest.size() + lines.size() > most) {
    lines = renamed(lines, [](Payer& payer) { payer.queue = others; });
  }
  // Only lines that each have keys of their own are left to merge.
  if (dearest.size() + lines.size() > most) {
    lines = renamed(lines, [](Payer& payer) { payer.labels.clear(); });
  }
  lines.merge(dearest);
  return lines;
}

/// The most lines that each namespace may keep, if all together may keep `most`.
std::size_t fairShare(const ByName<Lines>& namespaces, std::size_t most) {
  std::multiset<std::size_t> sizes;
  for (const auto& [ns, lines] : namespaces) sizes.insert(lines.size());
  for (std::size_t left = sizes.size(); const std::size_t size : sizes) {
    if (size * left > most) return std::max<std::size_t>(most / left, 1);
    most -= size;
    --left;
  }
  return *sizes.rbegin();
}

}  // namespace

std::optional<std::string_view> Payer::label(std::string_view key) const {
  std::optional<std::string_view> found;
  forEachLabel(labels, [&](std::string_view each, std::string_view value) {
    if (each == key) found = value;
  });
  return found;
}

void Charge::add(const Charge& more, double factor) {
  split.addByCause(more.split, factor);
  storage += more.storage * factor;
  unpricedGpus += more.unpricedGpus * factor;
}

void add(Savings& savings, const Savings& more, double factor) {
  for (const auto& [saving, amount] : more) savings[saving] += amount * factor;
}

Savings byAction(const Savings& savings) {
  Savings byTier;
  for (const auto& [saving, amount] : savings) {
    double& least =
        byTier.try_emplace({saving.action, saving.observed, saving.tier}, amount).first->second;
    least = std::min(least, amount);
  }
  Savings sums;
  for (const auto& [saving, amount] : byTier) sums[{saving.action, saving.observed}] += amount;
  return sums;
}

void CostReport::append(const CostReport& later) {
  const Time counted = unlessFuture(through, later.through).value_or(later.from);
  if (later.through <= std::max(counted, later.from)) return;
  const double part =
      toHours(later.through - std::max(counted, later.from)) / toHours(later.through - later.from);
  for (const auto& [payer, charge] : later.lines) lines[payer].add(charge, part);
  add(savings, later.savings, part);
  from = std::min(from, later.from);
  through = later.through;
}

void CostReport::condense(std::size_t most) {
  if (lines.size() <= most) return;
  ByName<Lines> namespaces;
  while (!lines.empty()) {
    auto line = lines.extract(lines.begin());
    Lines& own = namespaces[line.key().ns];
    own.insert(std::move(line));
  }
  const std::size_t share = fairShare(namespaces, most);
  for (auto& [ns, own] : namespaces) {
    lines.merge(ns.empty() ? std::move(own) : condensed(std::move(own), share));
  }
}

Time dayOf(Time time) { return std::chrono::floor<std::chrono::days>(time); }

Time monthOf(Time time, int later) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  return std::chrono::sys_days((date.year() / date.month() + std::chrono::months(later)) / 1);
}

}  // namespace goodput::model
