#include "agent/sources/xids.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "agent/text.h"

namespace goodput::agent {
namespace {

constexpr Metric xidMetric{"DCGM_EXP_XID_ERRORS_COUNT", Kind::Gauge,
                           "Xids in the last five minutes."};
constexpr std::chrono::minutes xidWindow{5};
/// A broken GPU can log without end.
constexpr std::size_t mostXids = 1000;

}  // namespace

// A record reads "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT".
void XidReader::take(std::string_view record, std::optional<std::chrono::microseconds> at) {
  const auto start = record.find(';');
  if (start == std::string_view::npos) return;
  const Words header = split(record.substr(0, start), ",");
  const std::string_view text = record.substr(start + 1);
  // Priorities from 8 up are those of lines that a program has written.
  if (!(numberAt(header, 0) < 8)) return;

  if (text.starts_with("NVRM: GPU at PCI:")) {
    const std::string_view address = between(text, "PCI:", " ");
    uuids_[std::string(address.substr(0, address.size() - 1))] =
        "GPU-" + std::string(between(text, "GPU-", " "));
  } else if (text.starts_with("NVRM: Xid (PCI:")) {
    if (xids_.size() == mostXids) xids_.erase(xids_.begin());
    xids_.push_back(
        {at.value_or(
             std::chrono::microseconds(static_cast<std::int64_t>(numberAt(header, 2).value_or(0)))),
         std::string(between(text, "PCI:", ")")), std::string(between(text, "): ", ", "))});
  }
}

void XidReader::operator()(const Host& host, Page& page) {
  const std::string path = host.dev + "/kmsg";
  const bool backlog = !log_ || !log_->valid();
  if (backlog) log_ = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  if (!log_->valid() && errno == ENOENT) return;
  if (!log_->valid()) throwErrno(path);

  // The log's own clock drifts by minutes over months, so it dates only the backlog.
  const auto now =
      duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now().time_since_epoch());
  const auto at = backlog ? std::nullopt : std::optional(now);
  // Each read gives one record. EPIPE means that some were overwritten before they were read.
  std::array<char, 8192> buffer{};
  while (true) {
    const auto size = read(log_->get(), buffer.data(), buffer.size());
    if (size < 0 && errno == EPIPE) continue;
    if (size <= 0) break;
    for (const auto record : lines({buffer.data(), static_cast<std::size_t>(size)}))
      take(record, at);
  }

  std::erase_if(xids_, [&](const Xid& xid) { return xid.at < now - xidWindow; });
  std::map<std::pair<std::string, std::string>, int> counts;
  for (const Xid& xid : xids_) {
    const auto uuid = uuids_.find(xid.address);
    ++counts[{uuid == uuids_.end() ? xid.address : uuid->second, xid.code}];
  }
  for (const auto& [key, count] : counts) {
    page.add(xidMetric, {{"UUID", key.first}, {"xid", key.second}}, count);
    page.noteState(key.first + key.second);
  }
}

}  // namespace goodput::agent
