#include "cli/input/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "cli/command.h"

namespace goodput::cli {
namespace {

using Row = std::vector<std::string>;

/// Takes one row off the text. Quotes only shield separators, as no column that is read holds one.
/// One that does not begin its field is a character like any other, such as a mark for inches.
Row takeRow(std::string_view& text, char separator, const std::string& file, int& line) {
  Row row(1);
  const auto unclosed = [&file, first = line] {
    return UsageError(fmt::format("{}:{}: has an unclosed quote", file, first));
  };
  bool quoted = false;
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    line += next == '\n' ? 1 : 0;
    if (next == '\n' && !quoted) break;
    if (next == '"' && quoted && text.starts_with('"')) {
      text.remove_prefix(1);
    } else if (next == '"' && (quoted || base::trimmed(row.back()).empty())) {
      quoted = !quoted;
      // Otherwise a stray quote has met the one that opens a later field.
      const std::string_view after =
          text.substr(0, text.find_first_of(std::string{separator, '\n'}));
      if (!quoted && !base::trimmed(after).empty()) throw unclosed();
    } else if (next == separator && !quoted) {
      row.emplace_back();
    } else {
      row.back() += next;
    }
  }
  if (quoted) throw unclosed();
  for (std::string& cell : row) cell = std::string(base::trimmed(cell));
  return row;
}

/// Spreadsheets that separate fields by semicolons write 3600 as "3.600".
bool mayGroupThousands(const std::string& field) {
  const auto point = field.find('.');
  return point >= 1 && point <= 3 && field.size() == point + 4 && field.front() != '0' &&
         base::parseNumber(field);
}

int lowered(unsigned char letter) { return std::tolower(letter); }

/// The titles and notes above the first line that has the column as a whole field.
std::string_view preambleOf(std::string_view text, std::string_view column) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(",;\t\n\"", start), text.size());
    if (std::ranges::equal(base::trimmed(text.substr(start, end - start)), column, {}, lowered)) {
      return text.substr(0, text.rfind('\n', start) + 1);
    }
    start = end + 1;
  }
  return {};
}

std::vector<std::size_t> placesOf(const std::vector<std::string_view>& columns, const Row& header,
                                  const std::string& where) {
  std::vector<std::size_t> places;
  for (const std::string_view column : columns) {
    const auto found = std::ranges::find_if(header, [&](const std::string& name) {
      return std::ranges::equal(name, column, {}, lowered);
    });
    if (found == header.end()) {
      throw UsageError(fmt::format("{}: the header has no column {}", where, column));
    }
    places.push_back(found - header.begin());
  }
  return places;
}

}  // namespace

void readCsv(std::string_view text, const std::string& file,
             const std::vector<std::string_view>& columns, const OnRow& onRow) {
  if (text.find('\0') != std::string_view::npos) throw UsageError(file + " is not UTF-8 text");
  text = withoutByteOrderMark(text);
  const std::string_view preamble = preambleOf(text, columns.front());
  text.remove_prefix(preamble.size());
  const auto first = text.find_first_of(",;\t");
  const char separator = first == std::string_view::npos ? ',' : text[first];
  std::vector<std::size_t> places;
  for (int next = 1 + static_cast<int>(std::ranges::count(preamble, '\n')); !text.empty();) {
    const int line = next;
    Row row = takeRow(text, separator, file, next);
    if (std::ranges::all_of(row, &std::string::empty)) continue;
    if (places.empty()) {
      places = placesOf(columns, row, fmt::format("{}:{}", file, line));
      continue;
    }
    Row fields;
    for (const std::size_t place : places) fields.push_back(place < row.size() ? row[place] : "");
    if (const auto odd = std::ranges::find_if(fields, mayGroupThousands);
        separator == ';' && odd != fields.end()) {
      throw UsageError(
          fmt::format("{}:{}: the point in \"{}\" may group thousands; leave it out, or write more "
                      "or fewer decimals",
                      file, line, *odd));
    }
    onRow(line, fields);
  }
}

}  // namespace goodput::cli
