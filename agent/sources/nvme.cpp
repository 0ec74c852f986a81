#include "agent/sources/nvme.h"

#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <sys/ioctl.h>

#include <filesystem>

#include "agent/text.h"

namespace goodput::agent {
namespace {

constexpr Metric chipMetric{"node_hwmon_chip_names", Kind::Gauge, "The sensor chip's driver."};
constexpr Metric chipInfoMetric{"goodput_nvme_chip_info", Kind::Gauge,
                                "The sensor chip's controller."};
constexpr Metric compositeMetric{"node_hwmon_temp_celsius", Kind::Gauge, "Composite temperature."};
constexpr Metric limitMetric{"node_hwmon_temp_max_celsius", Kind::Gauge,
                             "The drive's warning limit."};
constexpr Metric criticalMetric{"node_hwmon_temp_crit_celsius", Kind::Gauge, "Its critical limit."};
constexpr Metric alarmMetric{"node_hwmon_temp_alarm", Kind::State, "Its temperature warning."};

constexpr Metric warningMetric{"goodput_nvme_critical_warning", Kind::State,
                               "Critical warning bits."};
constexpr Metric temperatureMetric{"goodput_nvme_temperature_celsius", Kind::Gauge,
                                   "Composite temperature."};
constexpr Metric spareMetric{"goodput_nvme_available_spare_percent", Kind::Gauge, "Spare left."};
constexpr Metric spareThresholdMetric{"goodput_nvme_spare_threshold_percent", Kind::Gauge,
                                      "The spare below which the drive warns."};
constexpr Metric mediaErrorsMetric{"goodput_nvme_media_errors_total", Kind::Counter,
                                   "Unrecovered data errors."};
constexpr Metric throttledMetric{"goodput_nvme_throttled_seconds_total", Kind::Counter,
                                 "Time under light or heavy thermal throttling."};
constexpr Metric overTemperatureMetric{"goodput_nvme_over_temperature_seconds_total", Kind::Counter,
                                       "Time above the warning limit, in whole minutes."};

/// One part of a `chip` label, as node_exporter spells it.
std::string chipPart(std::string name) {
  for (auto& c : name) c = std::isalnum(c) || c == ':' ? static_cast<char>(std::tolower(c)) : '_';
  return std::string(trimmed(name, "_"));
}

/// Older kernels hang the sensor on the PCI function, and newer ones on the controller.
std::string controllerOf(const std::filesystem::path& device) {
  if (device.filename().string().starts_with("nvme")) return device.filename();
  const auto below = entries(device / "nvme");
  return below.empty() ? "" : below.front();
}

/// A limit that is not set reads as 0 or 65535 kelvin.
std::optional<double> celsius(const std::string& path) {
  const auto value = over(parseNumber(attribute(path)), 1000);
  return value > -273 && value < 1000 ? value : std::nullopt;
}

void readSensor(const std::string& name, const std::string& folder, Page& page) {
  auto chip = name;
  if (const std::filesystem::path device = resolved(folder + "device"); !device.empty()) {
    chip = chipPart(device.parent_path().filename()) + "_" + chipPart(device.filename());
    const auto controller = controllerOf(device);
    if (!controller.empty()) page.add(chipInfoMetric, {{"chip", chip}, {"device", controller}}, 1);
  }
  page.add(chipMetric, {{"chip", chip}, {"chip_name", "nvme"}}, 1);

  const Labels labels{{"chip", chip}, {"sensor", "temp1"}};
  const auto temperature = celsius(folder + "temp1_input");
  const auto limit = celsius(folder + "temp1_max");
  page.add(compositeMetric, labels, temperature);
  page.add(limitMetric, labels, limit);
  page.add(criticalMetric, labels, celsius(folder + "temp1_crit"));
  page.add(alarmMetric, labels, parseNumber(attribute(folder + "temp1_alarm")));
  if (limit && temperature >= limit) page.noteState(chip + " is at its limit");
  if (!temperature) page.fail("cannot read " + folder + "temp1_input");
}

SmartLog askForSmartLog(const std::string& path) {
  constexpr std::uint8_t getLogPage = 0x02;
  constexpr std::uint32_t smartPage = 0x02;
  constexpr std::uint32_t everyNamespace = 0xffffffff;

  SmartLog log{};
  nvme_admin_cmd command{.opcode = getLogPage,
                         .nsid = everyNamespace,
                         .addr = reinterpret_cast<std::uintptr_t>(log.data()),
                         .data_len = sizeof log,
                         .cdw10 = (sizeof log / 4 - 1) << 16 | smartPage};
  const Descriptor controller(open(path.c_str(), O_RDONLY));
  if (!controller.valid()) throwErrno(path);
  const int status = ioctl(controller.get(), NVME_IOCTL_ADMIN_CMD, &command);
  if (status < 0) throwErrno(path);
  if (status > 0) throw std::runtime_error(path + ": NVMe status " + std::to_string(status));
  return log;
}

}  // namespace

void readNvmeTemperatures(const Host& host, Page& page) {
  const auto folder = host.sys + "/class/hwmon/";
  for (const auto& name : entries(folder)) {
    if (attribute(folder + name + "/name") == "nvme") readSensor(name, folder + name + "/", page);
  }
}

void reportSmartLog(std::string_view controller, const SmartLog& log, Page& page) {
  const auto field = [&](std::size_t offset, std::size_t bytes) {
    double value = 0;
    while (bytes-- > 0) value = value * 256 + log[offset + bytes];
    return value;
  };
  const Labels labels{{"device", controller}};
  page.add(warningMetric, labels, field(0, 1));
  if (const auto kelvin = field(1, 2); kelvin > 0)
    page.add(temperatureMetric, labels, kelvin - 273);
  page.add(spareMetric, labels, field(3, 1));
  page.add(spareThresholdMetric, labels, field(4, 1));
  page.add(mediaErrorsMetric, labels, field(160, 16));
  page.add(overTemperatureMetric, labels, (field(192, 4) + field(196, 4)) * 60);
  page.add(throttledMetric, labels, field(224, 4) + field(228, 4));
  page.noteState(std::to_string(field(160, 16)));
}

void readSmartLogs(const Host& host, Page& page) {
  const auto folder = host.sys + "/class/nvme/";
  for (const auto& controller : entries(folder)) {
    // The health of a drive across a fabric is not this node's.
    if (attribute(folder + controller + "/transport") != "pcie") continue;
    try {
      reportSmartLog(controller, askForSmartLog(host.dev + "/" + controller), page);
    } catch (const std::runtime_error& error) {
      page.fail(error.what());
    }
  }
}

}  // namespace goodput::agent
