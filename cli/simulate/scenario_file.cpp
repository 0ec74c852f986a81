#include "cli/simulate/scenario_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "api/spelling.h"
#include "cli/command.h"
#include "cli/input/file.h"
#include "cli/input/schema.h"
#include "cli/simulate/traces.h"
#include "sim/script.h"

namespace goodput::cli {
namespace {

using namespace sim;

constexpr double mostJobs = 1e6;
constexpr long mostTicks = 5'000'000;

constexpr std::string_view schemaText =
#include "embedded/scenario.schema.yaml"
    ;

/// One map of a document that has passed the schema. What it leaves out stays as it was.
class Fields {
 public:
  Fields(const YamlDocument& document, json::View map, std::string field = {})
      : document_(document), map_(map), field_(std::move(field)) {}

  Fields operator[](std::string_view key) const {
    return {document_, map_[key], fieldIn(field_, key)};
  }
  json::View value() const { return map_; }
  std::vector<Fields> items() const {
    std::vector<Fields> all;
    for (const auto item : map_.items())
      all.emplace_back(document_, item, itemIn(field_, all.size()));
    return all;
  }

  [[noreturn]] void refuse(std::string_view what) const {
    throw UsageError(document_.mistake(field_, what));
  }

  void into(double& target) const { target = map_.number().value_or(target); }
  void into(int& target) const { target = map_.integer(target); }
  void into(bool& target) const { target = map_.flag(target); }
  void into(Duration& target, Duration least = 1s) const {
    if (!map_) return;
    const auto span = model::parseDuration(map_.text());
    if (!span) refuse("must be a duration such as 90s, 1h30m or 30d");
    if (span < least) refuse("must be at least " + model::formatDuration(least));
    target = *span;
  }
  void into(Range& target) const {
    (*this)["min"].into(target.min);
    (*this)["max"].into(target.max);
    if (target.min > target.max) refuse("min must not be above max");
  }
  void into(Faults::Slowdown& target) const {
    (*this)["share"].into(target.share);
    (*this)["lasts"].into(target.lasts, 1min);
    (*this)["bandwidthShare"].into(target.bandwidthShare);
  }
  void into(std::vector<Weighted>& target, std::string_view key) const {
    if (map_) target.clear();
    for (const auto item : map_.items())
      target.push_back({*item[key].number(), *item["weight"].number()});
  }
  template <typename T>
  void into(std::optional<T>& target) const {
    if (map_) into(target.emplace());
  }

 private:
  const YamlDocument& document_;
  json::View map_;
  std::string field_;
};

void read(const Fields& fields, NodeType& node) {
  fields["gpus"].into(node.gpus);
  fields["cpus"].into(node.cpus);
  fields["memoryGiB"].into(node.memoryGiB);
  fields["hourly"].into(node.hourly);
  fields["storageHourly"].into(node.storageHourly);
  fields["readMBps"].into(node.readMBps);
  fields["boot"].into(node.boot);
}

/// Absent if the file leaves the base's ladder as it is.
std::optional<model::Ladder> readLadder(const Fields& fields) {
  const json::View replicas = fields["replicas"].value();
  const json::View steps = fields["steps"].value();
  const auto price = fields["hourlyPerMBps"].value().number();
  if (replicas && steps) fields.refuse("must name only one of steps and replicas");
  if (!steps != !price) fields.refuse("steps and hourlyPerMBps go together");
  if (steps) {
    std::vector<double> sizes;
    for (const auto each : steps.items()) sizes.push_back(*each.number());
    return ladderOfVolume(sizes, *price);
  }
  if (!replicas) return std::nullopt;
  if (replicas["min"].integer() > replicas["max"].integer())
    fields["replicas"].refuse("min must not be above max");
  return model::ladderOfReplicas(replicas["min"].integer(), replicas["max"].integer(),
                                 *replicas["sharedMBps"].number(), *replicas["hourly"].number());
}

void read(const Fields& fields, TierScaling& scaling) {
  model::Ladder& ladder = scaling.ladder;
  if (auto own = readLadder(fields)) scaling = {*own, own->steps.front().name};
  if (ladder.steps.empty()) fields.refuse("must name steps or replicas");
  if (const auto start = fields["start"].value().number()) scaling.start = fmt::to_string(*start);
  if (std::ranges::count(ladder.steps, scaling.start, &model::Step::name) == 0)
    fields["start"].refuse("must be one of the steps, or a number of replicas from min to max");
  fields["changeTakes"].into(scaling.changeTakes);
  fields["changeEvery"].into(ladder.changeEvery);
  fields["unneededFor"].into(ladder.unneededFor);
  fields["refill"].into(ladder.refill, 0s);
  fields["maxHourlyCost"].into(ladder.maxHourlyCost);
}

void read(const Fields& fields, Tier& tier) {
  fields["sharedMBps"].into(tier.sharedMBps);
  fields["declared"].into(tier.declared);
  fields["cacheHitShare"].into(tier.cacheHitShare);
  fields["firstEpoch"].into(tier.firstEpoch);
  if (fields["scaling"].value())
    read(fields["scaling"], tier.scaling ? *tier.scaling : tier.scaling.emplace());
  if (tier.scaling && (fields["sharedMBps"].value() || !tier.declared))
    fields.refuse(
        "with scaling, the bandwidth is the present step's: drop sharedMBps and declared");
}

void read(const Fields& fields, JobMix& mix) {
  fields["offeredGPUs"].into(mix.offeredGpus);
  fields["medianWork"].into(mix.medianWork);
  fields["sigma"].into(mix.sigma);
  fields["sizes"].into(mix.gpus, "gpus");
  fields["appetites"].into(mix.appetites, "mbpsPerGPU");
  fields["cpusPerGPU"].into(mix.cpusPerGpu);
  fields["memoryGiBPerGPU"].into(mix.memoryGiBPerGpu);
  fields["burstEvery"].into(mix.burstEvery);
  fields["burstLasts"].into(mix.burstLasts);
  fields["checkpointEvery"].into(mix.checkpointEvery);
  fields["evictable"].into(mix.evictable);
  if (fields["teams"].value()) mix.teams.clear();
  for (const auto team : fields["teams"].value().items()) {
    mix.teams.push_back({team["name"].string(), *team["weight"].number()});
  }
  if (mix.burstLasts > mix.burstEvery) fields["burstLasts"].refuse("must not exceed burstEvery");
}

void read(const Fields& fields, Service& service) {
  fields["replicas"].into(service.replicas);
  fields["load"].into(service.load);
  fields["mbpsPerGPU"].into(service.mbpsPerGpu);
}

void read(const Fields& fields, Faults& faults) {
  fields["rebuilds"].into(faults.rebuilds);
  fields["throttles"].into(faults.throttles);
  if (fields["scripted"].value()) faults.scripted.clear();
  for (const Fields& each : fields["scripted"].items()) {
    using enum Fault::Kind;
    const auto kind = each["kind"].value().text();
    Fault& fault = faults.scripted.emplace_back(kind == "Rebuild"    ? Rebuild
                                                : kind == "Throttle" ? Throttle
                                                                     : Outage);
    each["node"].into(fault.node);
    each["at"].into(fault.at, 0s);
    each["lasts"].into(fault.lasts);
  }
}

void read(const Fields& fields, Instruments& instruments) {
  fields["interval"].into(instruments.interval);
  fields["noise"].into(instruments.noise);
  fields["missing"].into(instruments.missing);
  fields["waitingPower"].into(instruments.waitingPower);
  fields["workingPower"].into(instruments.workingPower);
  fields["spinningImages"].into(instruments.spinningImages);
  fields["lowPowerImages"].into(instruments.lowPowerImages);
}

void read(const Fields& fields, Scaling& scaling) {
  fields["maxNodes"].into(scaling.maxNodes);
  scaling.initialNodes = std::min(scaling.initialNodes, scaling.maxNodes);
  fields["initialNodes"].into(scaling.initialNodes);
  fields["ceiling"].into(scaling.ceiling);
  fields["maxHold"].into(scaling.maxHold);
  fields["keepHolding"].into(scaling.keepHolding);
  scaling.evacuate = api::parseEnum<model::Evacuation>(fields["evacuate"].value().text())
                         .value_or(scaling.evacuate);
  if (scaling.initialNodes > scaling.maxNodes) {
    fields["initialNodes"].refuse("must not exceed maxNodes");
  }
}

/// A job that fits no node would wait for ever, and make every policy look alike.
void checkFit(const Fields& jobs, const Scenario& scenario) {
  const auto check = [&](std::string_view key, Range perGpu, double onNode) {
    if (perGpu.max * scenario.node.gpus <= onNode) return;
    jobs[key].refuse(fmt::format("max is {}, but a node has only {} for each GPU", perGpu.max,
                                 onNode / scenario.node.gpus));
  };
  check("cpusPerGPU", scenario.jobs.cpusPerGpu, scenario.node.cpus);
  check("memoryGiBPerGPU", scenario.jobs.memoryGiBPerGpu, scenario.node.memoryGiB);
}

YamlDocument readDocument(const std::string& path) {
  if (path != "-" && !std::filesystem::exists(path)) {
    std::string names;
    for (const Scenario& each : builtInScenarios()) names += ", " + each.name;
    throw UsageError(
        fmt::format("--scenario: {} is neither a file nor one of{}", path, names.substr(1)));
  }
  auto documents = parseYaml(readInput(path), path);
  if (documents.size() != 1) throw UsageError(path + " must hold exactly one scenario");
  const auto schema = parseYaml(std::string(schemaText), "schema");
  auto mistakes = validate(documents[0], "", documents[0].value.root(), schema[0].value.root());
  if (!mistakes.empty()) throw Mistakes(std::move(mistakes));
  return std::move(documents[0]);
}

Scenario decode(const Fields& fields) {
  Scenario scenario = *builtInScenario(fields["base"].value().text("balanced"));
  fields["duration"].into(scenario.duration);
  fields["tick"].into(scenario.tick);
  read(fields["node"], scenario.node);
  read(fields["storage"], scenario.storage);
  read(fields["jobs"], scenario.jobs);
  read(fields["service"], scenario.service);
  read(fields["faults"], scenario.faults);
  read(fields["telemetry"], scenario.telemetry);
  read(fields["scaling"], scenario.scaling);
  fields["placement"]["nodes"].into(scenario.placement.nodes);
  fields["placement"]["offeredGPUs"].into(scenario.placement.offeredGpus);
  checkFit(fields["jobs"], scenario);
  return scenario;
}

void checkSize(const Scenario& scenario) {
  JobMix mix = scenario.jobs;
  mix.offeredGpus = std::max(mix.offeredGpus, scenario.placement.offeredGpus);
  if (mix.trace.empty() && arrivalsPerHour(mix) * model::toHours(scenario.duration) > mostJobs) {
    throw UsageError("the scenario has over a million jobs: shorten it, or offer fewer GPUs");
  }
  const Duration interval = scenario.telemetry.interval;
  if (scenario.duration / std::min(interval, scenario.tick.value_or(interval)) > mostTicks) {
    throw UsageError(
        "the scenario takes over five million steps: shorten it, or sample less often");
  }
}

}  // namespace

Scenario loadScenario(const std::string& nameOrPath, TracePaths traces) {
  const Scenario* builtIn = builtInScenario(nameOrPath);
  const YamlDocument document = builtIn ? YamlDocument{} : readDocument(nameOrPath);
  const json::View root = document.value.root();
  Scenario scenario = builtIn ? *builtIn : decode({document, root});
  const std::filesystem::path file(nameOrPath);
  scenario.name = root["name"].string(file.stem().string());

  const auto named = [&](json::View path) {
    return path ? (file.parent_path() / path.text()).string() : "";
  };
  if (traces.jobs.empty()) traces.jobs = named(root["jobs"]["trace"]);
  if (traces.faults.empty()) traces.faults = named(root["faults"]["trace"]);
  if (!traces.jobs.empty()) {
    scenario.jobs.trace = parseJobTrace(readInput(traces.jobs), traces.jobs);
    if (!root["duration"]) scenario.duration = scenario.jobs.trace.back().at + 24h;
  }
  if (!traces.faults.empty()) {
    scenario.faults.scripted = parseFaultTrace(readInput(traces.faults), traces.faults,
                                               root["faults"]["traceNodes"].integer(400));
  }
  checkSize(scenario);
  return scenario;
}

}  // namespace goodput::cli
