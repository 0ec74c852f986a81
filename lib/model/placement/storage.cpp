#include "model/placement/storage.h"

#include <algorithm>

namespace goodput::model::placement {
namespace {

/// Estimates. Only that of a degraded array follows from how it works; a throttled drive's is a
/// vendor's claim.
double shareLeftBy(const Finding& fault) {
  if (fault.state != State::Faulty || fault.scope != Scope::Node) return 1;
  if (fault.check == checkNames::mountStalled || fault.reason == checkReasons::failed) return 0;
  if (fault.check == checkNames::nvmeThermal) return 0.05;
  if (fault.check == checkNames::raidDegraded || fault.check == checkNames::slowDisk) return 0.5;
  return fault.check == checkNames::raidSyncing ? 0.8 : 1;
}

/// Without its tag and its digest. A colon before the last slash is a registry's port.
std::string_view repositoryOf(std::string_view image) {
  return image.substr(0, image.find_first_of(":@", image.rfind('/') + 1));
}

}  // namespace

double appetiteOf(std::string_view image, const ByName<double>& known) {
  if (const double* own = lookUp(known, image)) return *own;
  double all = 0, versions = 0, versionCount = 0;
  for (const auto& [other, mbps] : known) {
    all += mbps;
    if (repositoryOf(other) != repositoryOf(image)) continue;
    versions += mbps;
    ++versionCount;
  }
  if (versionCount > 0) return versions / versionCount;
  return known.empty() ? 0 : all / static_cast<double>(known.size());
}

std::optional<double> deliverableMBps(const FleetNode& member, const Diagnosis& diagnosis) {
  if (!member.tier || !member.tier->perNodeMBps) return std::nullopt;
  const double nominal = *member.tier->perNodeMBps;
  double share = 1;
  for (const Finding& finding : diagnosis.findings) share = std::min(share, shareLeftBy(finding));
  // It can deliver at least what it does. Zero would mean unknown.
  return std::max({nominal * share, std::min(nominal, diagnosis.readMBps.value_or(0)), 1.0});
}

void learnReadRates(throughput::ReadRates& appetites, const Tier& tier, const Fleet& fleet,
                    const FleetDiagnosis& diagnosis, const Usage& usage, Time now) {
  std::vector<throughput::PodReads> meals;
  for (const NodeUsage& node : usage) {
    const FleetNode& member = fleet.members[node.place];
    const auto read = diagnosis.of(member).readFrom(tier, member).mbps;
    if (read)
      std::ranges::copy(appetites.split(node, fleet, tier, *read), std::back_inserter(meals));
  }
  appetites.learn(meals, now);
}

}  // namespace goodput::model::placement
