#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/output/table.h"

/// A self-contained HTML page with no script. Text is escaped where it becomes Html.
namespace goodput::cli::html {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
};

/// Safe between tags and in a quoted attribute.
std::string escaped(std::string_view text);

struct Figure {
  std::string value;
  std::string label;
};

Html paragraph(std::string_view text);
/// A row of large figures; those with no value are left out.
Html figures(const std::vector<Figure>& figures);
Html table(const Table& table);
Html section(std::string_view heading, std::string_view caption, const Html& body);

/// Writes the whole page to a file, or to standard output for "-". Throws if it cannot.
void writePage(const std::string& path, std::string_view title, std::string_view subtitle,
               const Html& body);

}  // namespace goodput::cli::html
