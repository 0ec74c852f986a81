#include "cli/report/page.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace goodput::cli::html {
namespace {

constexpr std::string_view frame =
#include "embedded/report.html"
    ;
constexpr std::string_view style =
#include "embedded/report.css"
    ;

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return safe;
}

Html paragraph(std::string_view text) { return {"<p>" + escaped(text) + "</p>\n"}; }

Html figures(const std::vector<Figure>& figures) {
  std::string markup;
  for (const auto& [value, label] : figures) {
    if (value.empty()) continue;
    markup += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(label), escaped(value));
  }
  return {"<dl class=\"figures\">" + markup + "</dl>\n"};
}

Html table(const Table& table) {
  if (table.rows.empty()) return {};
  const auto cell = [&](std::string_view tag, std::size_t column, std::string_view text) {
    const bool number = table.columns[column].align == Column::Align::Right;
    return fmt::format("<{0}{1}>{2}</{0}>", tag, number ? " class=\"number\"" : "", escaped(text));
  };
  std::string markup = "<div class=\"scroll\"><table><tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    markup += cell("th", i, table.columns[i].header);
  for (const auto& row : table.rows) {
    markup += "</tr>\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) markup += cell("td", i, row[i].text);
  }
  return {markup + "</tr></table></div>\n"};
}

Html section(std::string_view heading, std::string_view caption, const Html& body) {
  return {fmt::format("<section><h2>{}</h2><p class=\"caption\">{}</p>\n{}</section>\n",
                      escaped(heading), escaped(caption), body.markup)};
}

void writePage(const std::string& path, std::string_view title, std::string_view subtitle,
               const Html& body) {
  const std::string page = fmt::format(fmt::runtime(frame), fmt::arg("title", escaped(title)),
                                       fmt::arg("subtitle", escaped(subtitle)),
                                       fmt::arg("style", style), fmt::arg("body", body.markup));
  if (path == "-") {
    print(page);
    return;
  }
  if (!(std::ofstream(path, std::ios::binary) << page << std::flush)) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
  }
}

}  // namespace goodput::cli::html
