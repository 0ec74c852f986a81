#include <fmt/core.h>

#include "model/checks/checks.h"

namespace goodput::model::checks {
namespace {

// Counting members is the only test that holds throughout: `failed` drops to 0 once the disk is
// pulled, and stays above 0 after a spare has taken over. Working members can exceed wanted ones.
bool lacksMembers(const RaidArray& array) {
  return array.working && array.wanted && *array.working < *array.wanted;
}

// Usually a firmware RAID's metadata container. Old exporters give it members, none of them
// working.
bool isInactive(const RaidArray& array) {
  return isSet(array.inactive) || (array.running == 0 && array.working == 0 && !array.recovering);
}

// node_exporter shows a broken array, and in later versions a reshape, as being in no state at all.
bool isInNoState(const RaidArray& array) {
  return !array.failed && array.running == 0 && array.inactive == 0 && array.recovering == 0 &&
         array.resyncing == 0 && array.checking == 0;
}

Verdict withProgress(Verdict verdict, const RaidArray& array) {
  if (array.progress) verdict.evidence += fmt::format(" {:.0f}% done", *array.progress * 100);
  if (!array.progress) verdict.evidence += " under way";
  if (array.secondsLeft) {
    verdict.timeLeft = fromSeconds(*array.secondsLeft);
    verdict.evidence += fmt::format(", {} left", formatDuration(*verdict.timeLeft));
  }
  return verdict;
}

Verdict redundancyOf(const RaidArray& array) {
  if (isSet(array.failed)) {
    return faulty(checkReasons::failed, array.name + ": the array has failed",
                  "Replace the failed drive and create the array again.");
  }
  if (!array.working || !array.wanted || isSet(array.unreadable)) {
    return unknown("Unreadable", array.name + ": its members cannot be counted");
  }
  if (isInactive(array)) return healthy();
  if (!lacksMembers(array)) {
    return isInNoState(array) ? unknown("Unreadable", array.name + ": either broken or reshaping")
                              : healthy();
  }

  const auto members =
      fmt::format("{}: {:.0f} of {:.0f} members", array.name, *array.working, *array.wanted);
  if (isSet(array.recovering)) {
    return withProgress(faulty("Rebuilding", members + ", rebuild",
                               "Let the rebuild finish; it is faster on an idle node."),
                        array);
  }
  if (isSet(array.queued) || isSet(array.resyncing)) {
    return faulty("Degraded", members + ", rebuild queued", "Let the queued rebuild run.");
  }
  return faulty("Degraded", members, "Replace the drive and add the new one to the array.");
}

std::optional<Verdict> stateOf(const Volume& volume) {
  if (isSet(volume.failed)) {
    return faulty(checkReasons::failed, volume.name + " has failed or is offline",
                  "Replace the failed drives and restore the volume.");
  }
  if (isSet(volume.degraded)) {
    return faulty("Degraded", volume.name + " is degraded", "Replace the failed drive.");
  }
  if (!volume.optimal) return unknown("Unreadable", volume.name + ": its state is not reported");
  // A controller is also less than optimal for a bad battery, which costs no redundancy.
  if (volume.optimal == 0) {
    return healthy("NeedsAttention", volume.name + " needs attention, but is not degraded");
  }
  return healthy();
}

std::optional<Verdict> syncOf(const RaidArray& array) {
  if (!array.working) return std::nullopt;
  if (lacksMembers(array)) return healthy();
  // node_exporter reports a resync that is only pending as one that has done nothing.
  const bool pending = isSet(array.resyncing) && array.syncedBlocks == 0 && !array.progress;
  if (isSet(array.queued) || pending)
    return healthy("Queued", array.name + ": a sync waits its turn");

  const auto running = [&](const char* reason, const char* action) {
    return withProgress(faulty(reason, fmt::format("{}: {}", array.name, action),
                               "Redundancy is whole. Lower dev.raid.speed_limit_max, or move "
                               "scrubs to quiet hours."),
                        array);
  };
  if (isSet(array.reshaping)) return running("Reshaping", "reshape");
  if (isSet(array.checking)) return running("Scrubbing", "scrub");
  if (isSet(array.resyncing) || isSet(array.recovering)) return running("Resyncing", "resync");
  return healthy();
}

}  // namespace

std::optional<Verdict> raidDegraded(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.arrays, redundancyOf)
      .judge(subject.sample.volumes, stateOf)
      .worst({checkReasons::failed, "Degraded", "Rebuilding"});
}

std::optional<Verdict> raidSyncing(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.arrays, syncOf)
      .worst({"Reshaping", "Scrubbing", "Resyncing"});
}

}  // namespace goodput::model::checks
