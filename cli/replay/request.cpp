#include "cli/replay/request.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/input/manifests.h"
#include "cli/live/session.h"
#include "cli/output/figures.h"
#include "cli/replay/roster.h"
#include "kube/time.h"
#include "model/checks/table.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;
using telemetry::Steps;

// Far below the 11,000 points that Prometheus allows a series.
constexpr int stepsPerWindow = 720;
// A node has a few hundred series, so one piece holds under a million samples.
constexpr int nodeStepsPerPiece = 2000;
constexpr long mostSteps = 2'000'000;

Steps stepsOf(const ReplayRequest& request) {
  const model::Duration since = request.since.value_or(24h);
  const model::Duration step = request.step.value_or(since > 72h ? 5min : 1min);
  const model::Time now = kube::wallClock();
  const model::Time until =
      std::chrono::floor<std::chrono::seconds>(std::min(request.until.value_or(now), now));
  if (step < 1s) throw UsageError("--step must be at least 1s");
  if (since < step) throw UsageError("--since must be at least one --step, which is " + span(step));
  if (since / step > mostSteps) throw UsageError("that is over two million steps; raise --step");
  return {until - since / step * step, step, static_cast<int>(since / step) + 1};
}

/// Fills in the kinds that the files lack. Returns today's nodes and pods.
model::Cluster borrowFromCluster(model::Cluster& resources, const Globals& globals) {
  Session session(globals);
  model::Cluster cluster = session.cluster();
  if (resources.policies.empty()) resources.policies = cluster.policies;
  if (resources.pools.empty()) resources.pools = cluster.pools;
  if (resources.tiers.empty()) resources.tiers = cluster.tiers;
  cluster.pods = session.pods();
  return cluster;
}

std::vector<std::string> addDefaults(model::Cluster& resources, const Prices& prices) {
  std::vector<std::string> notes;
  if (resources.policies.empty()) {
    notes.emplace_back("No NodeHealthPolicy was given, so the default rules apply to every node.");
    resources.policies = {std::make_shared<const model::Policy>(model::Policy{{"default"}})};
  }
  for (const auto& pool : resources.pools) {
    if (pool->storageTier.empty() || model::named(resources.tiers, pool->storageTier)) continue;
    notes.push_back(fmt::format("Pool {}: its StorageTier {} was not given, so it has no price.",
                                pool->meta.name, pool->storageTier));
  }
  addDefaultPool(resources, prices);
  return notes;
}

class Progress {
 public:
  ~Progress() {
    if (terminal_) fmt::print(stderr, "\r\x1b[K");
  }

  /// A log gets a line for each tenth.
  void show(const Steps& steps, int done) {
    const int percent = 100 * done / steps.count;
    if (!terminal_ && percent / 10 == shown_ / 10) return;
    shown_ = percent;
    fmt::print(stderr, "Replayed {}%, to {}{}", percent, minuteOf(steps[done - 1]),
               terminal_ ? '\r' : '\n');
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  int shown_ = 0;
};

/// A hiccup must not throw away what is done. Before anything is, the call itself is likely wrong.
bool awaitRetry(int done, int& failures) {
  constexpr int mostFailures = 5;
  if (done == 0 || failures == mostFailures) return false;
  std::this_thread::sleep_for(1s * (1 << failures++));
  return true;
}

void noteSilentChecks(const Replay& replay, std::vector<std::string>& notes) {
  std::string silent;
  for (const model::Check& check : model::builtInChecks()) {
    if (check.effect == model::Effect::None || replay.checksSeen.contains(check.name)) continue;
    silent += fmt::format("{}{}", silent.empty() ? "" : ", ", check.name);
  }
  if (silent.empty()) return;
  notes.push_back(
      "History has no signal for these, which may yet taint once the agent runs: " + silent + '.');
}

void play(telemetry::PrometheusApi& api, Roster& roster,
          const telemetry::MetricNames& customMetrics, const Steps& steps, Replayer& replayer) {
  Progress progress;
  model::Cluster cluster;
  int longest = stepsPerWindow;
  int failures = 0;
  for (int done = 0, knownTo = 0; done < steps.count;) {
    Steps piece{steps[done], steps.length, std::min(longest, steps.count - done)};
    try {
      if (done == knownTo) {
        cluster = roster.during(piece);
        knownTo = done + piece.count;
      }
      const int nodes = std::max(1, static_cast<int>(cluster.nodes.size()));
      piece.count = std::min({piece.count, knownTo - done, std::max(1, nodeStepsPerPiece / nodes)});
      for (auto& scrapes : telemetry::readHistory(api, cluster, customMetrics, piece)) {
        replayer.advance(cluster.nodes, std::move(scrapes), steps[done++]);
      }
      progress.show(steps, done);
      failures = 0;
    } catch (const telemetry::QueryRefused&) {
      if (piece.count == 1 && !awaitRetry(done, failures)) throw;
      longest = std::max(1, piece.count / 2);
    } catch (const telemetry::PrometheusError&) {
      if (!awaitRetry(done, failures)) throw;
    }
  }
}

}  // namespace

std::vector<Flag> ReplayRequest::flags() {
  std::vector<Flag> all{
      {"--prometheus-url", "URL", "Prometheus, or anything with its query API",
       into(prometheus.url)},
      {"--since", "DURATION", "How far back from --until, such as 30d (default 24h)", into(since)},
      {"--until", "TIME", "Where to stop, in RFC 3339 (default now)", into(until)},
      {"--step", "DURATION", "Between samples (default 1m, or 5m beyond three days)", into(step)},
      {"-f,--filename", "FILE", "NodeHealthPolicies, GPUPools and StorageTiers", into(manifests),
       Flag::Count::Repeated},
      {"--from-cluster", "", "Take node labels, and the kinds that -f lacks, from the cluster",
       into(fromCluster)},
      {"--prometheus-token-file", "FILE", "Holds a bearer token", into(prometheus.tokenFile)},
      {"--prometheus-ca-file", "FILE", "The only roots to trust", into(prometheus.caFile)},
      {"--prometheus-tenant", "NAME", "Sent as X-Scope-OrgID", into(prometheus.tenant)},
      {"--prometheus-node-label", "LABEL", "Names a series' node, where the usual ones do not",
       into(prometheus.nodeLabel)},
      {"--prometheus-matchers", "PROMQL", "Added to every selector, such as cluster=\"a\"",
       into(prometheus.matchers)}};
  std::ranges::move(prices.flags(), std::back_inserter(all));
  return all;
}

Replay replay(const ReplayRequest& request, const Globals& globals) {
  const std::string& url = request.prometheus.url;
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    throw UsageError("--prometheus-url must be given, and start with http:// or https://");
  }
  const Steps steps = stepsOf(request);
  model::Cluster resources = readManifests(request.manifests);
  auto present = request.fromCluster ? borrowFromCluster(resources, globals) : model::Cluster();
  auto notes = addDefaults(resources, request.prices);

  telemetry::PrometheusApi api(request.prometheus);
  Roster roster(api, std::move(present), steps);
  std::ranges::move(roster.adapt(resources), std::back_inserter(notes));
  Replayer replayer(resources, steps);
  play(api, roster, telemetry::customMetricsOf(resources.policies), steps, replayer);

  Replay result = replayer.finish();
  if (result.timeline.nodes.empty()) {
    throw std::runtime_error(fmt::format(
        "Prometheus has no GPU or storage metrics of any selected node from {} to {} UTC",
        minuteOf(result.timeline.from), minuteOf(result.timeline.to)));
  }
  if (result.totals.measured().gpus == 0) {
    notes.emplace_back("No GPU telemetry was found, so the faults have no cost.");
  } else if (!result.priced()) {
    notes.emplace_back("No price was given. Pass --node-price, or a GPUPool with -f.");
  }
  noteSilentChecks(result, notes);
  notes.emplace_back(
      "Costs are those on the faulty node. History does not show gangs, so the wait of their other "
      "nodes counts as Unexplained.");
  result.notes = std::move(notes);
  return result;
}

}  // namespace goodput::cli
