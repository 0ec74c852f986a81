#include "model/economics/journal.h"

#include <algorithm>
#include <array>
#include <utility>

#include "model/pods.h"

namespace goodput::model {
namespace {

/// For a pod's labels, and again for its namespace's. Tenants write them, and etcd keeps them.
constexpr std::size_t mostLabelBytes = 512;

bool isSetByController(std::string_view key) {
  constexpr std::array<std::string_view, 7> bare{
      "controller-uid",           "job-name",
      "pod-template-hash",        "controller-revision-hash",
      "pod-template-generation",  "helm.sh/chart",
      "app.kubernetes.io/version"};
  constexpr std::array<std::string_view, 5> domains{"kubernetes.io", "k8s.io", "kubeflow.org",
                                                    "ray.io", "volcano.sh"};
  if (std::ranges::count(bare, key) > 0) return true;
  const std::string_view domain = key.substr(0, key.find('/'));
  return domain != "app.kubernetes.io" &&
         std::ranges::any_of(domains, [&](auto each) { return domain.ends_with(each); });
}

void addLabels(std::map<std::string_view, std::string_view>& kept, const Labels& labels) {
  const auto bytesOf = [](const Labels::Pair& pair) {
    return pair.first.size() + pair.second.size() + 2;
  };
  std::vector<Labels::Pair> pairs = labels.pairs();
  std::erase_if(pairs, [](const Labels::Pair& pair) { return isSetByController(pair.first); });
  std::ranges::stable_sort(pairs, {}, bytesOf);
  for (std::size_t bytes = 0; const Labels::Pair& pair : pairs) {
    bytes += bytesOf(pair);
    if (bytes <= mostLabelBytes) kept.insert(pair);
  }
}

/// Enters one interval in the report of one day.
class Entry {
 public:
  Entry(const Journal::Interval& interval, CostReport& report, Span part)
      : interval_(interval),
        report_(report),
        unwatched_{part.from, std::min(part.to, interval.accounts.span.from)},
        watched_{std::max(part.from, interval.accounts.span.from), part.to} {}

  void enter() {
    for (const NodeUsage& node : interval_.usage) {
      if (!node.pool) continue;
      enterUnwatched(node);
      enterWatched(node);
    }
    for (const auto& pool : interval_.fleet.cluster.pools) {
      const double hours = unwatched_.since(poolSince(*pool)).hours() + watched_.hours();
      const double cost = hourlyWithoutNodes(interval_.fleet, *pool) * hours;
      if (cost > 0) report_.lines[{.pool = pool->meta.name}].add({{.idle = {.cost = cost}}, cost});
    }
    if (watched_.hours() > 0) add(report_.savings, interval_.hourlySavings, watched_.hours());
  }

 private:
  Time poolSince(const Pool& pool) const {
    return interval_.accounts.pools.at(pool.meta.name).totals.since;
  }

  void enterWatched(const NodeUsage& node) {
    const double hours = watched_.since(node.node->meta.created).hours();
    for (const PodUsage& pod : node.pods) charge(node, pod.pod.get(), splitOf(pod), hours);
    charge(node, nullptr, node.unallocated, hours);
  }

  /// Each pod pays for the part of the gap in which it ran. The rest of the node is nobody's.
  void enterUnwatched(const NodeUsage& node) {
    const Span gap = unwatched_.since(std::max(node.node->meta.created, poolSince(*node.pool)));
    double nodeHours = gap.hours();
    if (nodeHours <= 0) return;
    const auto chargePod = [&](const Pod& pod, const Amount& held, Time ended) {
      if (held.nodes <= 0) return;
      const Span ran = Span{gap.from, std::min(gap.to, ended)}.since(pod.started.value_or(gap.to));
      const double hours = std::min(ran.hours(), nodeHours / held.nodes);
      nodeHours -= hours * held.nodes;
      charge(node, &pod, {.unmeasured = held}, hours);
    };
    for (const EndedPod& each : node.endedPods) chargePod(*each.pod, each.held, each.at);
    for (const PodUsage& each : node.pods) chargePod(*each.pod, each.held, gap.to);
    charge(node, nullptr, {.unmeasured = node.capacity}, nodeHours);
  }

  void charge(const NodeUsage& node, const Pod* pod, const Split& rate, double hours) {
    const Amount total = rate.total();
    if (hours <= 1e-12 || total.nodes <= 1e-9) return;
    const double storage =
        node.priced ? node.capacity.cost - *priceOf(*node.pool, node.node->labels) : 0;
    report_.lines[payerOf(pod, *node.pool)].add(
        {rate, storage * total.nodes, node.priced ? 0 : total.gpus}, hours);
  }

  Payer payerOf(const Pod* pod, const Pool& pool) const {
    if (!pod) return {.pool = pool.meta.name};
    return {pod->meta.ns, pool.meta.name, pod->workload->kind + '/' + pod->workload->name,
            std::string(localQueueOf(*pod)),
            billedLabels(pod->labels, interval_.labelsOfNamespace(pod->meta.ns))};
  }

  const Journal::Interval& interval_;
  CostReport& report_;
  Span unwatched_;
  Span watched_;
};

}  // namespace

void Journal::record(const Interval& interval) {
  const Span span = interval.accounts.span;
  Time from = unlessFuture(through_.value_or(span.from), span.to).value_or(span.from);
  while (from < span.to) {
    const Time to = std::min(span.to, dayOf(from) + 24h);
    if (days_.empty() || dayOf(days_.back().from) != dayOf(from)) days_.push_back({from});
    CostReport& day = days_.back();
    Entry(interval, day, {from, to}).enter();
    // Lines pile up only while reports cannot be stored.
    day.condense(10 * CostReport::mostLines);
    from = day.through = to;
  }
  through_ = from;
}

std::vector<CostReport> Journal::take() { return std::exchange(days_, {}); }

std::string billedLabels(const Labels& pod, const Labels& ns) {
  std::map<std::string_view, std::string_view> kept;
  addLabels(kept, pod);
  addLabels(kept, ns);
  std::string text;
  for (const auto& [key, value] : kept) {
    text.append(text.empty() ? "" : ",").append(key).append("=").append(value);
  }
  return text;
}

}  // namespace goodput::model
