#include <fmt/core.h>

#include "api/storage/claims.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/init/proposal.h"
#include "cli/output/data.h"
#include "cli/output/screen.h"

namespace goodput::cli {
namespace {

struct InitRequest {
  GivenPrices prices;
  bool values = false;
};

void takePrice(GivenPrices& prices, const std::string& text) {
  const auto sign = text.find('=');
  const auto hourly = sign == std::string::npos || sign == 0
                          ? std::nullopt
                          : base::parseNumber(text.substr(sign + 1));
  if (!(hourly >= 0 && hourly <= 1e9))
    throw UsageError(fmt::format("\"{}\" is not like h100=32.50", text));
  prices.hourly[text.substr(0, sign)] = *hourly;
}

std::set<model::VolumeSource> mountedSources(Session& session) {
  model::ByName<model::VolumeSource> byClaim;
  const auto volumes = session.tryListQuietly({"", "v1", "persistentvolumes"});
  if (!volumes) warn("you may not list PersistentVolumes, so claims lead to no tier");
  for (const auto& volume : volumes.value_or(Objects())) {
    auto [claim, source] = api::decodeSourceOfVolume(volume.root());
    byClaim[claim] = std::move(source);
  }
  std::set<model::VolumeSource> sources;
  for (const auto& pod : session.pods()) {
    if (pod->requests.gpus() <= 0) continue;
    const model::Constraints& constraints = pod->constraints();
    sources.insert(constraints.inlineVolumes.begin(), constraints.inlineVolumes.end());
    for (const std::string& claim : constraints.claims) {
      if (const auto* source = model::lookUp(byClaim, claim)) sources.insert(*source);
    }
  }
  return sources;
}

void runInit(const InitRequest& request, Globals globals) {
  Session session(globals);
  if (globals.output.empty()) globals.output = "yaml";
  if (request.values) {
    const Json values = exporterValues(session.list({"apps", "v1", "daemonsets"}));
    if (values.is_null())
      warn("no DaemonSet runs node_exporter or dcgm-exporter, so the chart's defaults stay");
    return printData(values.is_null() ? Json::object() : values, globals);
  }
  const Found found{model::resolve(session.cluster()), session.list(api::pools),
                    session.list(api::tiers), mountedSources(session)};
  const auto [resources, notes] = propose(found, request.prices);
  if (globals.output == "json") {
    printData({{"apiVersion", "v1"}, {"kind", "List"}, {"items", resources}}, globals);
  } else {
    for (const Json& resource : resources) {
      print("---\n");
      printData(resource, globals);
    }
  }
  std::ranges::for_each(notes, warn);
  if (resources.empty()) warn("there is nothing to add: no GPU node lacks a pool or a policy");
}

}  // namespace

Command initCommand() {
  const auto request = std::make_shared<InitRequest>();
  return {"init",
          "Print pools, tiers and policies that fit this cluster, ready to apply",
          {{"--price", "NAME=HOURLY",
            "For one node of a pool or an instance type, or for a tier on each node",
            [request](const std::string& text) { takePrice(request->prices, text); },
            Flag::Count::Repeated},
           {"--node-price", "HOURLY", "For one node, in every pool that has no other price",
            into(request->prices.node)},
           {"--import-prices", "SOURCE", "OpenCost or Karpenter, for nodes with no --price",
            intoOneOf(request->prices.source, {"OpenCost", "Karpenter"})},
           {"--values", "", "Print the chart's values for the cluster's exporters instead",
            into(request->values)}},
          [request](const Globals& globals) { runInit(*request, globals); },
          {"json", "yaml"}};
}

}  // namespace goodput::cli
