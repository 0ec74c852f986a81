#include "agent/sources/mdstat.h"

#include <algorithm>

#include "agent/text.h"

namespace goodput::agent {
namespace {

using State = MdArray::State;

/// `md6 : active (read-only) raid1 sdb2[2](F) sda2[0]`
MdArray parseHeading(std::string_view line) {
  const auto columns = split(line, " \t:");
  MdArray array{.name = std::string(columns[0])};
  const auto state = columns.size() > 1 ? columns[1] : "";
  if (state == "active") array.state = State::Active;
  if (state == "inactive") array.state = State::Inactive;
  if (state == "broken") array.state = State::Broken;

  for (const auto word : columns) {
    if (word == "raid0" || word == "linear") array.striped = true;
    if (!contains(word, "[")) continue;
    array.members.push_back({.device = std::string(word.substr(0, word.find('['))),
                             .faulty = contains(word, "(F)"),
                             .spare = contains(word, "(S)")});
  }
  return array;
}

/// `195310144 blocks super 1.2 [2/1] [U_]`
void parseSize(std::string_view line, MdArray& array) {
  // A container names its format; an array inside it names the container: `external:/md127/0`.
  const auto metadata = between(line, "super external:", " ");
  array.external = !metadata.empty();
  array.container = array.external && !contains(metadata, "/");

  if (array.state == State::Inactive) return;
  const auto counts = split(between(line, "[", "]"), "/");
  array.wanted = numberAt(counts, 0).value_or(0);
  array.working = numberAt(counts, 1).value_or(0);
  if (!numberAt(counts, 1)) array.wanted = 0;
}

/// `[=>...]  recovery =  8.5% (16775552/195310144) finish=17.0min`, or `resync=DELAYED`
std::optional<MdSync> parseSync(std::string_view line) {
  for (const auto* action : {"recover", "resync", "check", "reshape"}) {
    if (!contains(line, action) || !contains(line, "=")) continue;
    MdSync sync{.action = action, .queued = !contains(line, "%")};
    // The pair has a total of its own, which on parity RAID is not the array's size.
    const auto pair = split(between(line, "(", ")"), "/");
    if (const auto total = numberAt(pair, 1); total > 0) {
      sync.progress = over(numberAt(pair, 0), *total);
    }
    sync.secondsLeft = times(parseNumber(between(line, "finish=", "m")), 60);
    return sync;
  }
  return {};
}

void settleCounts(MdArray& array) {
  if (array.state != State::Active && array.state != State::Broken) return;
  if (array.striped) {
    array.wanted = static_cast<double>(array.members.size());
    array.working =
        static_cast<double>(std::ranges::count(array.members, false, &MdMember::faulty));
  }
  if (array.wanted == 0 && array.state == State::Active) array.state = State::Unreadable;
}

}  // namespace

std::vector<MdArray> parseMdstat(std::string_view text) {
  std::vector<MdArray> arrays;
  for (const auto padded : lines(text)) {
    const auto line = trimmed(padded);
    if (line.starts_with("md")) {
      arrays.push_back(parseHeading(line));
    } else if (arrays.empty() || line.starts_with("bitmap")) {
      continue;
    } else if (contains(line, " blocks")) {
      parseSize(line, arrays.back());
    } else if (auto sync = parseSync(line)) {
      arrays.back().sync = std::move(sync);
    }
  }
  std::ranges::for_each(arrays, settleCounts);
  return arrays;
}

}  // namespace goodput::agent
