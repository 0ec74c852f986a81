#include "cli/output/table.h"

#include <algorithm>
#include <numeric>

namespace goodput::cli {
namespace {

constexpr std::size_t gap = 2;
constexpr std::size_t narrowestProse = 24;

struct Slot {
  std::size_t column;
  std::size_t width;
  bool text;
};

// The last column gives way first: it is prose, and the others are names that people copy.
void fit(std::vector<Slot>& slots, std::size_t room) {
  const auto needed = [&] {
    return std::accumulate(slots.begin(), slots.end(), gap * (slots.size() - 1),
                           [](std::size_t sum, const Slot& slot) { return sum + slot.width; });
  };
  const auto spare = [](const Slot& slot) { return slot.text ? slot.width : 0; };
  while (needed() > room) {
    Slot& slot = spare(slots.back()) > narrowestProse ? slots.back()
                                                      : *std::ranges::max_element(slots, {}, spare);
    if (spare(slot) <= 1) return;
    --slot.width;
  }
}

void printRow(const std::vector<Cell>& row, const std::vector<Slot>& slots, std::size_t indent) {
  std::string line(indent, ' ');
  for (const Slot& slot : slots) {
    const Cell& cell = row.at(slot.column);
    const auto cut = &slot == &slots.back() ? clipped : abridged;
    const std::string text = cell.text.empty() ? "-" : cut(cell.text, slot.width);
    const std::string padding(slot.width - columnsOf(text), ' ');
    line += slot.text ? painted(text, cell.tone) + padding : padding + painted(text, cell.tone);
    line.append(gap, ' ');
  }
  print(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
}

}  // namespace

void Table::print(bool wide, std::size_t indent) const {
  std::vector<Slot> slots;
  std::vector<Cell> headers;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    headers.emplace_back(columns[i].header, Tone::Faint);
    if (columns[i].wideOnly && !wide) continue;
    std::size_t width = columnsOf(columns[i].header);
    for (const auto& row : rows) width = std::max(width, columnsOf(row.at(i).text));
    slots.push_back({i, width, columns[i].align == Column::Align::Left});
  }
  if (!wide) fit(slots, screenColumns - indent);
  printRow(headers, slots, indent);
  for (const auto& row : rows) printRow(row, slots, indent);
}

}  // namespace goodput::cli
