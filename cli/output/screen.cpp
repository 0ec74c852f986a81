#include "cli/output/screen.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace goodput::cli {
namespace {

bool printedAnything = false;

bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

/// The length of the control character that the text begins with, or 0.
std::size_t controlBytesAt(std::string_view text) {
  // C0 and C1, and the marks that change the direction of what follows.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> ranges{
      {{{"\0", 1}, "\x1F"},
       {"\x7F", "\x7F"},
       {"\xC2\x80", "\xC2\x9F"},
       {"\xE2\x80\x8E", "\xE2\x80\x8F"},
       {"\xE2\x80\xA8", "\xE2\x80\xAF"},
       {"\xE2\x81\xA5", "\xE2\x81\xA9"}}};
  for (const auto& [first, last] : ranges) {
    const std::string_view start = text.substr(0, first.size());
    if (start.size() == first.size() && first <= start && start <= last) return start.size();
  }
  return 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t control = controlBytesAt(text);
    safe += control > 0 ? ' ' : text.front();
    text.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return safe;
}

std::string painted(std::string_view text, Tone tone) {
  static const bool colour = isatty(STDOUT_FILENO) != 0 && !std::getenv("NO_COLOR");
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!colour || tone == Tone::Plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<int>(tone)), printable(text));
}

std::size_t columnsOf(std::string_view text) {
  return std::ranges::count_if(text, startsCharacter);
}

std::string clipped(std::string_view text, std::size_t columns) {
  if (columnsOf(text) <= columns) return std::string(text);
  std::size_t end = 0;
  for (std::size_t seen = 0; !startsCharacter(text[end]) || ++seen < columns;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

std::string abridged(std::string_view text, std::size_t columns) {
  if (columnsOf(text) <= columns) return std::string(text);
  std::size_t start = text.size();
  for (std::size_t kept = 0; kept < columns / 2;) kept += startsCharacter(text[--start]) ? 1 : 0;
  return clipped(text, columns - columns / 2) + std::string(text.substr(start));
}

void print(std::string_view raw) {
  printedAnything = true;
  std::fwrite(raw.data(), 1, raw.size(), stdout);
}

void printHeading(std::string_view text) {
  if (printedAnything) print("\n");
  print(painted(text, Tone::Strong) + '\n');
}

void printWrapped(std::string_view label, std::string_view text, Tone labelTone) {
  const std::size_t indent = columnsOf(label);
  std::string lines = painted(label, labelTone);
  std::size_t column = indent;
  std::istringstream words(printable(text));
  for (std::string word; words >> word; column += columnsOf(word)) {
    if (column > indent && column + 1 + columnsOf(word) > screenColumns) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
  }
  print(lines + '\n');
}

void printField(std::string_view label, std::string_view value) {
  if (!value.empty()) printWrapped(fmt::format("  {:<11} ", label), value);
}

void warn(std::string_view message) {
  std::fflush(stdout);
  std::fputs(("kubectl-goodput: " + printable(message) + '\n').c_str(), stderr);
}

}  // namespace goodput::cli
