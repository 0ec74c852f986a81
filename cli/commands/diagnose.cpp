#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/node_report.h"
#include "cli/commands/commands.h"
#include "cli/input/file.h"
#include "cli/input/manifests.h"
#include "cli/offline/stand_ins.h"
#include "cli/output/bill.h"
#include "cli/output/checks.h"
#include "cli/output/data.h"
#include "kube/time.h"
#include "model/checks/table.h"
#include "model/economics/books.h"
#include "model/text.h"
#include "telemetry/prometheus.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto nodeName = "this-node";

struct DiagnoseOptions {
  std::vector<std::string> first, then, manifests;
  std::optional<model::Duration> after;
  Prices prices;
};

/// One node, which the first policy and the first pool of the files select whatever they say.
model::Fleet fleetOfOne(const DiagnoseOptions& options) {
  model::Cluster cluster = readManifests(options.manifests);
  if (options.prices.node) cluster.pools.clear();
  addDefaultPool(cluster, options.prices);
  const auto selectAll = []<typename T>(model::List<T>& list) {
    if (list.empty()) return;
    T first = *list.front();
    first.nodeSelector = {};
    list = {std::make_shared<const T>(std::move(first))};
  };
  selectAll(cluster.policies);
  selectAll(cluster.pools);
  cluster.nodes = {std::make_shared<const model::Node>(
      model::Node{.meta = {.name = nodeName, .created = kube::wallClock()}})};
  return model::resolve(std::move(cluster));
}

/// Pages are paired with the earlier ones by what they hold, so the order of files is free.
void storePages(telemetry::Store& store, const std::vector<std::string>& paths,
                const telemetry::MetricNames& customMetrics, model::Time at) {
  model::ByName<telemetry::PageBuilder> builders;
  for (const std::string& path : paths) {
    const std::string text = readInput(path);
    if (text.find('\0') != std::string::npos) {
      throw UsageError(path + " is not UTF-8 text; save the page uncompressed, as it is served");
    }
    const telemetry::Page page = telemetry::readPage(text);
    const char* exporter = page.stateVersion ? "agent" : page.sample.gpus.empty() ? "host" : "gpu";
    auto& builder =
        builders.try_emplace(exporter, telemetry::PageOptions{&customMetrics}).first->second;
    int series = 0;
    const int badLines = telemetry::parseExposition(
        text, [&](std::string_view metric) { return builder.wants(metric); },
        [&](const telemetry::Series& each) {
          builder.add(each);
          ++series;
        });
    if (series == 0) warn(path + " holds no metric that Goodput reads");
    if (badLines > 0) warn(path + ": left out " + model::counted(badLines, "malformed line"));
  }
  for (auto& [exporter, builder] : builders)
    store.put({nodeName, exporter}, builder.finish(), at, at);
}

Json examine(const DiagnoseOptions& options, model::Fleet& fleet, model::Time now) {
  const model::Duration after = options.after.value_or(60s);
  const auto customMetrics = telemetry::customMetricsOf(fleet.cluster.policies);
  telemetry::Store store(after);
  model::Observations observations{[&](const model::FleetNode&) {
    model::Sample sample = store.sample(nodeName);
    nameHolders(sample, true);
    return sample;
  }};

  model::FleetDiagnosis diagnosis;
  const auto look = [&](const std::vector<std::string>& paths, model::Time at) {
    storePages(store, paths, customMetrics, at);
    diagnosis = model::diagnose(fleet, observations, diagnosis, at);
  };
  if (!options.then.empty()) look(options.first, now - after);
  observations.last = true;
  look(options.then.empty() ? options.first : options.then, now);

  inferPods(fleet, diagnosis);
  const auto accounts = model::Books(after).record(fleet, measureUsage(fleet, diagnosis, {}), now);
  Json status = api::encodeNodeReport(fleet.members.at(0), diagnosis.of(nodeName), nullptr,
                                      &accounts.nodes.at(nodeName), now);
  // Saved pages do not say which node they are from.
  status.erase("nodeUID");
  status.erase("pool");
  if (status["economics"].contains("badput")) {
    for (Json& loss : status["economics"]["badput"]) loss.erase("node");
  }
  return status;
}

void runDiagnose(const DiagnoseOptions& options, const Globals& globals) {
  if (options.after && options.then.empty()) throw UsageError("--after needs --then");
  const auto piped = [](const auto& paths) { return std::ranges::count(paths, "-"); };
  if (piped(options.first) + piped(options.then) + piped(options.manifests) > 1) {
    throw UsageError("standard input (-) can be read only once");
  }
  const model::Time now = std::chrono::floor<std::chrono::seconds>(kube::wallClock());
  model::Fleet fleet = fleetOfOne(options);
  const Json status = examine(options, fleet, now);
  if (globals.wantsData()) {
    printData(status, globals);
    return;
  }

  const json::Document report(jsonText(status));
  print("Health: " + painted(report["health"].text(), toneOf(report["health"].text())) + '\n');
  printChecks(report.root(), fleet.members.at(0).policy.get(), now);
  printHeading("Economics");
  printBill(Bill(report["economics"]));
  print("\n");
  printParagraph(fmt::format("The pages gave a signal for {}; there are {} built in.",
                             model::counted(std::ssize(report["checks"].items()), "check"),
                             model::builtInChecks().size()));
  if (!options.then.empty()) return;
  printParagraph("Checks that need rates were left out. Add later pages with --then and --after.");
}

}  // namespace

Command diagnoseCommand() {
  const auto options = std::make_shared<DiagnoseOptions>();
  Command command{"diagnose",
                  "Judge one node from its saved /metrics pages, with no cluster",
                  {{"FILE", "FILE", "Pages of one node; - is standard input", into(options->first),
                    Flag::Count::AtLeastOne},
                   {"--then", "FILE", "The same pages, saved later, for rates", into(options->then),
                    Flag::Count::Any},
                   {"--after", "DURATION", "How much later (default 60s)", into(options->after)},
                   {"-f,--filename", "FILE", "A NodeHealthPolicy, GPUPool or StorageTier to apply",
                    into(options->manifests), Flag::Count::Repeated}},
                  [options](const Globals& globals) { runDiagnose(*options, globals); }};
  std::ranges::move(options->prices.flags(), std::back_inserter(command.flags));
  return command;
}

}  // namespace goodput::cli
