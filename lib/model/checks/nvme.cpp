#include <fmt/core.h>

#include "model/checks/checks.h"

namespace goodput::model::checks {
namespace {

// The bits of the SMART log's critical warning.
enum Warning : unsigned {
  SpareLow = 0x01,
  Temperature = 0x02,
  Worn = 0x04,
  ReadOnly = 0x08,
  BackupFailed = 0x10,
};

bool warns(const NvmeDrive& drive, Warning bit) {
  return (static_cast<unsigned>(drive.criticalWarning.value_or(0)) & bit) != 0;
}

const std::string& nameOf(const NvmeDrive& drive) {
  return drive.device.empty() ? drive.name : drive.device;
}

std::optional<Verdict> wearOf(const NvmeDrive& drive) {
  if (!drive.criticalWarning && !drive.sparePercent) return std::nullopt;
  const auto failing = [&](const char* reason, const char* what) {
    return faulty(reason, fmt::format("{}: {}", nameOf(drive), what), "Replace the drive.");
  };
  if (warns(drive, ReadOnly)) return failing("ReadOnly", "the drive has turned read-only");
  if (warns(drive, BackupFailed)) return failing("BackupFailed", "its power-loss backup failed");
  if (warns(drive, SpareLow) ||
      (drive.sparePercent && drive.sparePercent < drive.spareThresholdPercent)) {
    return failing("SpareLow", "spare blocks are below the drive's threshold");
  }
  if (drive.mediaErrorsPerSecond > 0) return failing("MediaErrors", "media errors are rising");
  // Drives run for years past their rated endurance, so this is worth a note and no more.
  if (warns(drive, Worn)) return healthy("Worn", nameOf(drive) + ": past its rated endurance");
  return healthy();
}

std::optional<Verdict> driveHeatOf(const NvmeDrive& drive) {
  if (!drive.celsius && !drive.alarm && !drive.criticalWarning && !drive.throttledShare) {
    return unknown("Unreadable", nameOf(drive) + ": its temperature is not reported");
  }
  const Reading limit = drive.limitCelsius ? drive.limitCelsius : drive.criticalCelsius;
  const auto hot = [&](const char* reason, const std::string& what) {
    auto evidence = fmt::format("{}: {}", nameOf(drive), what);
    if (drive.celsius) evidence += fmt::format(", {:.0f} C", *drive.celsius);
    if (drive.celsius && limit) evidence += fmt::format(" against a limit of {:.0f} C", *limit);
    return faulty(reason, evidence, "Check the fans, the airflow and the drive's heat sink.");
  };
  if (isSet(drive.alarm) || warns(drive, Temperature)) return hot("Alarm", "temperature alarm");
  if (drive.throttledShare > 0) {
    return hot("Throttling", fmt::format("throttled {:.0f}% of the time",
                                         std::min(1.0, *drive.throttledShare) * 100));
  }
  if ((limit && drive.celsius >= limit) || drive.overTemperatureShare > 0) {
    return hot("AtLimit", "too hot");
  }
  return healthy();
}

}  // namespace

std::optional<Verdict> nvmeFailing(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.drives, wearOf)
      .worst({"ReadOnly", "BackupFailed", "SpareLow", "MediaErrors"});
}

std::optional<Verdict> nvmeThermal(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.drives, driveHeatOf)
      .worst({"Alarm", "Throttling", "AtLimit"});
}

}  // namespace goodput::model::checks
