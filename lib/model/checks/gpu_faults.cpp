#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/checks/checks.h"
#include "model/checks/diagnosis.h"

namespace goodput::model::checks {
namespace {

constexpr auto keptUntil = "The fault is kept until the node reboots or passes a recovery test.";

/// Adds the faults that the node's record keeps for this check.
void addKept(Verdicts& verdicts, const Subject& subject, std::string_view check,
             std::string_view reason) {
  const GpuRecord& record = subject.measured->gpuRecord;
  for (const GpuRecord::Fault& fault : record.faults) {
    if (fault.check != check || subject.ignores(fault.gpu)) continue;
    Verdict verdict =
        faulty(reason, fault.evidence, fmt::format("Drain the node and reboot it. {}", keptUntil));
    verdict.devices = {fault.gpu};
    verdicts.add(std::move(verdict));
  }
  // Once a kept fault ends, there may be no reading left to say so.
  const Finding* last = subject.previous;
  if (last && (last->reason == reason || last->reason == checkReasons::tested)) {
    verdicts.add(record.tested ? healthy(checkReasons::tested, "it has passed a recovery test")
                               : healthy());
  }
}

std::optional<Verdict> standingXidOf(const Gpu& gpu, const Subject& subject) {
  if (!gpu.lastXid) return std::nullopt;
  const int xid = static_cast<int>(*gpu.lastXid);
  if (xid == 0) return healthy();
  const std::string evidence = fmt::format("{}: Xid {}", nameOf(gpu), xid);
  if (!needsReset(xid)) return healthy("Reported", evidence + ", which needs no reset");
  // Saved pages have no past, and taint nothing. There, only work shows that the Xid is over.
  const bool works = subject.last ? loadOf(gpu, {}, {}).busy() : answers(gpu);
  if (works) return healthy("Reported", evidence + " at some earlier time, and it works now");
  return faulty("NotWorking", evidence, "Drain the node and reboot it.");
}

std::optional<Verdict> rowsOf(const Gpu& gpu) {
  if (isSet(gpu.remapFailed)) {
    return faulty("RemapFailed", nameOf(gpu) + ": a row of its memory could not be remapped",
                  "Have the GPU replaced.");
  }
  if (isSet(gpu.remapPending)) {
    return faulty("RemapPending", nameOf(gpu) + ": a row of its memory waits to be remapped",
                  "Drain the node, and reset the GPU or reboot.");
  }
  if (gpu.doubleBitErrors > 0) {
    return healthy("Reported", nameOf(gpu) + ": a double-bit error at some earlier time");
  }
  const bool read =
      gpu.remapFailed || gpu.remapPending || gpu.doubleBitErrors || gpu.uncorrectableRows;
  return read ? std::optional(healthy()) : std::nullopt;
}

/// A GPU that has been gone since boot is in no reading of the node's own. A node with far fewer
/// than its pool's template is of another type.
double cardsByTemplate(const FleetNode& member, double own) {
  const auto& scaling = member.pool ? member.pool->scaling : std::nullopt;
  if (!scaling || !scaling->shape) return 0;
  const double cards =
      countCards({.labels = member.node->labels, .allocatable = scaling->shape->allocatable}).count;
  return own >= 0.75 * cards ? cards : 0;
}

}  // namespace

GpuCensus takeCensus(const Subject& subject, SeenGpus before) {
  const Sample& sample = subject.sample;
  const Node& node = *subject.member.node;
  std::set<std::string_view> listed, answering, sliced;
  int slices = 0;
  for (const Gpu& gpu : sample.gpus) {
    listed.insert(gpu.name);
    // While a source is in doubt, readings may have been dropped from GPUs that are well.
    if (answers(gpu) || sample.sights.gpus == SourceCoverage::Lost) answering.insert(gpu.name);
    if (!gpu.slice.empty()) sliced.insert(gpu.name);
    slices += gpu.slice.empty() ? 0 : 1;
  }
  if (listed.empty()) return {before};

  const int cards = static_cast<int>(listed.size());
  // A snooze is how a person says that a card was taken out on purpose.
  const SeenGpus seen{node.snoozedUntil > subject.now ? cards : std::max(cards, before.cards),
                      slices > 0 ? slices + cards - static_cast<int>(sliced.size()) : 0};
  const Cards sold = countCards(node, seen);
  // A card that has no slices yet may be left off a page, and half of what is sold may be sharing.
  const bool mayBeShared =
      sold.count == 2 * seen.cards && !node.labels.find("nvidia.com/gpu.count");
  const bool comparable = slices == 0 && !mayBeShared;
  // A card that is being cut up, or is passed through to a guest, leaves the page on purpose.
  const std::string_view layout =
      node.labels.find("nvidia.com/mig.config").value_or("all-disabled");
  const bool staysListed = slices == 0 && node.cardsOfClaims == 0 && layout == "all-disabled";
  const double expected =
      std::max({1.0 * (staysListed ? seen.cards : cards), comparable ? sold.count : 0,
                comparable ? cardsByTemplate(subject.member, sold.count) : 0});
  const auto present = static_cast<double>(answering.size());
  // Where none answers, the exporter may just lack those fields, unless the node has none left too.
  const bool allWithdrawn = node.allocatable.gpus() <= 0 && node.capacity.gpus() > 0;
  return {seen, expected, answering.empty() && !allWithdrawn ? 0 : expected - present};
}

std::optional<Verdict> gpuMissing(const Subject& subject) {
  const Diagnosis& measured = *subject.measured;
  const Cards cards = measured.cardsOf(*subject.member.node);
  if (measured.absentCards > 0) {
    return faulty(
        "NotAnswering",
        fmt::format("{:.0f} of {:.0f} GPUs answer", measured.expectedCards - measured.absentCards,
                    measured.expectedCards),
        "Look for Xid 79 in the kernel's log, and reboot. If a card was taken out on "
        "purpose, snooze the node.");
  }
  if (cards.withdrawn > 0) {
    return faulty("NotAllocatable",
                  fmt::format("{:.3g} of {:.3g} GPUs are allocatable",
                              cards.count - cards.withdrawn, cards.count),
                  "See in the log of the device plugin or the DRA driver why it withdrew them.");
  }
  if (std::ranges::any_of(subject.sample.gpus, answers)) return healthy();
  // Without telemetry, only a fault that the Node itself showed can be seen to end.
  const Finding* last = subject.previous;
  const bool byNode = last && (last->reason == "NotAllocatable" || last->reason == "Allocatable");
  if (byNode && subject.member.node->allocatable.gpus() > 0) return healthy("Allocatable");
  return last ? std::optional(unknown(checkReasons::noSignal, "no GPU answers")) : std::nullopt;
}

std::optional<Verdict> gpuXid(const Subject& subject) {
  Verdicts verdicts(subject);
  addKept(verdicts, subject, checkNames::gpuXid, "NeedsReset");
  verdicts.judge(subject.sample.gpus, [&](const Gpu& gpu) { return standingXidOf(gpu, subject); });
  for (const auto& [gpu, code] : subject.sample.xids) {
    if (!needsReset(code))
      verdicts.add(healthy("Reported", fmt::format("{}: Xid {}, which needs no reset", gpu, code)));
  }
  return verdicts.worst({"NeedsReset"});
}

std::optional<Verdict> gpuMemory(const Subject& subject) {
  Verdicts verdicts(subject);
  addKept(verdicts, subject, checkNames::gpuMemory, "DoubleBitError");
  return verdicts.judge(subject.sample.gpus, rowsOf).worst({"RemapFailed", "RemapPending"});
}

}  // namespace goodput::model::checks
