#include "cli/simulate/traces.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input/csv.h"
#include "cli/output/screen.h"
#include "json/view.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

using namespace sim;

/// No trace spans a century.
constexpr double mostSeconds = 3e9;

std::optional<Duration> parseSeconds(std::string_view text) {
  const auto seconds = base::parseNumber(text);
  if (!(seconds >= 0 && seconds <= mostSeconds)) return std::nullopt;
  return model::fromSeconds(*seconds);
}

/// Seconds, or a date and time, which is in UTC unless it says otherwise.
std::optional<Duration> parseMoment(std::string text) {
  if (const auto seconds = parseSeconds(text)) return seconds;
  std::ranges::replace(text, ' ', 'T');
  const auto zoned = kube::parseTime(text);
  const auto time = zoned ? zoned : kube::parseTime(text + 'Z');
  return time ? std::optional(time->time_since_epoch()) : std::nullopt;
}

std::optional<int> parseGpus(std::string_view text) {
  const auto gpus = base::parseNumber(text);
  if (!(gpus >= 1 && gpus <= 40'000) || *gpus != std::floor(*gpus)) return std::nullopt;
  return static_cast<int>(*gpus);
}

}  // namespace

std::vector<Submission> parseJobTrace(std::string_view text, const std::string& file) {
  std::vector<Submission> jobs;
  readCsv(text, file, {"timestamp", "duration", "num_gpus"}, [&](int line, const auto& fields) {
    const auto expect = [&](const auto& value, std::size_t column, std::string_view what) {
      if (value) return *value;
      throw UsageError(
          fmt::format("{}:{}: \"{}\" is not {}", file, line, clipped(fields[column], 40), what));
    };
    jobs.push_back({expect(parseMoment(fields[0]), 0, "a time such as 2017-10-09 07:01:55"),
                    expect(parseSeconds(fields[1]), 1, "a duration in seconds"),
                    expect(parseGpus(fields[2]), 2, "a number of GPUs")});
  });
  if (jobs.empty()) throw UsageError(file + " holds no job");
  std::ranges::stable_sort(jobs, {}, &Submission::at);
  const Duration start = jobs.front().at;
  // A spreadsheet counts days from 1900. As seconds, years of jobs would pass within an hour.
  if (start > 36'000s && jobs.back().at < 60'000s) {
    throw UsageError(file +
                     ": the timestamps look like a spreadsheet's day numbers. Write them "
                     "as 2017-10-09 07:01:55, or as seconds from 0");
  }
  for (Submission& job : jobs) job.at -= start;
  return jobs;
}

std::vector<Fault> parseFaultTrace(std::string_view text, const std::string& file, int nodes) {
  json::Document events;
  try {
    events = json::Document(withoutByteOrderMark(text));
  } catch (const json::ParseError& error) {
    throw UsageError(fmt::format("{} is {}", file, error.what()));
  }
  std::vector<Fault> faults;
  std::multimap<std::string, std::size_t> open;
  for (int index = 0; const auto event : events.root().items()) {
    const auto days = event["event_time"].number();
    const auto type = event["event_type"].text();
    const std::string server = event["node_id"].string();
    if (server.empty() || !(days >= 0 && days <= mostSeconds / 86'400) ||
        (type != "fault_start" && type != "fault_end")) {
      throw UsageError(
          fmt::format("{}: event {} needs a node_id, an event_time in days, and an "
                      "event_type of fault_start or fault_end",
                      file, index));
    }
    ++index;
    const Duration at = model::fromSeconds(*days * 86'400);
    const std::string key = server + event["fault_type"].dump();
    if (type == "fault_start") {
      open.emplace(key, faults.size());
      const auto node = static_cast<int>(std::hash<std::string>()(server) % nodes);
      faults.push_back({Fault::Kind::Outage, node, at, model::fromSeconds(mostSeconds)});
    } else if (const auto started = open.find(key); started != open.end()) {
      Fault& fault = faults[open.extract(started).mapped()];
      fault.lasts = std::max(at - fault.at, Duration{});
    }
  }
  if (faults.empty()) throw UsageError(file + " holds no fault");
  return faults;
}

}  // namespace goodput::cli
