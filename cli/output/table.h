#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/output/screen.h"

namespace goodput::cli {

struct Column {
  enum class Align { Left, Right };

  Column(const char* text, Align alignment = Align::Left) : header(text), align(alignment) {}

  std::string header;
  Align align;
  /// Shown only with -o wide.
  bool wideOnly = false;
};

inline Column numeric(const char* header) { return {header, Column::Align::Right}; }
inline Column wideOnly(Column column) {
  column.wideOnly = true;
  return column;
}

struct Cell {
  Cell(std::string value, Tone colour = Tone::Plain) : text(std::move(value)), tone(colour) {}

  /// Shown as a dash when empty.
  std::string text;
  Tone tone;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;

  /// Cuts text to fit the screen, unless `wide`. Numbers are never cut.
  void print(bool wide = false, std::size_t indent = 0) const;
};

}  // namespace goodput::cli
