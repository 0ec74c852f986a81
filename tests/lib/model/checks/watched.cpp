#include "watched.h"

#include <fmt/core.h>

#include <array>
#include <sstream>
#include <stdexcept>

namespace goodput::test {

Watched::Watched(int nodes) : nodes_(nodes) {}

Watched& Watched::hear(std::string_view page, const std::string& node, const std::string& job) {
  store_.put({node, job}, telemetry::readPage(page, {&customMetrics}), now, now);
  return *this;
}

Watched& Watched::pass(Duration span) {
  Cluster cluster{.pods = pods,
                  .policies = {std::make_shared<Policy>(policy)},
                  .pools = {std::make_shared<Pool>(pool)},
                  .tiers = {std::make_shared<Tier>(tier)}};
  for (int i = 0; i < nodes_; ++i) {
    node.meta.name = node.meta.uid = fmt::format("n{}", i);
    cluster.nodes.push_back(std::make_shared<Node>(node));
  }
  store_.expire(now);
  const auto sampleOf = [&](const FleetNode& member) { return store_.sample(member.name()); };
  fleet = diagnose(resolve(cluster), {sampleOf, podSamples, warmingUp, false, jobs}, fleet, now);
  now += span;
  return *this;
}

Watched& Watched::showRates(std::string_view page) {
  for (const double seconds : {0.0, toSeconds(interval)}) {
    std::istringstream lines{std::string(page)};
    std::string scaled;
    for (std::string line; std::getline(lines >> std::ws, line);) {
      const auto blank = line.rfind(' ');
      scaled += line.starts_with('=') ? line.substr(1) + '\n'
                                      : fmt::format("{} {}\n", line.substr(0, blank),
                                                    std::stod(line.substr(blank)) * seconds);
    }
    show(scaled);
  }
  return *this;
}

std::string Watched::verdict(std::string_view check, const std::string& node) const {
  const Finding* found = diagnosis(node).finding(check);
  if (!found) return "absent";
  constexpr std::array states{"Healthy", "Unknown", "Faulty"};
  return fmt::format("{}/{}", states.at(static_cast<int>(found->state)), found->reason);
}

const Finding& Watched::finding(std::string_view check, const std::string& node) const {
  const Finding* found = diagnosis(node).finding(check);
  if (!found) throw std::runtime_error(fmt::format("{} has no finding for {}", node, check));
  return *found;
}

}  // namespace goodput::test
