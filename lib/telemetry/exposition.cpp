#include "telemetry/exposition.h"

#include <array>
#include <charconv>
#include <forward_list>
#include <optional>
#include <string>
#include <vector>

namespace goodput::telemetry {
namespace {

constexpr auto nameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table.at(c) = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                  c == '_' || c == ':';
  }
  return table;
}();

bool isNameCharacter(char c) { return nameCharacters[static_cast<unsigned char>(c)]; }
bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

class LineReader {
 public:
  /// Returns the metric's name: empty for a comment, a blank line or nonsense.
  std::string_view begin(std::string_view line) {
    rest_ = line;
    return name();
  }

  /// Begins the line only if it is of that metric, which is quicker to check than to read.
  bool beginAs(std::string_view metric, std::string_view line) {
    if (metric.empty() || line.size() <= metric.size()) return false;
    if (isNameCharacter(line[metric.size()]) || !line.starts_with(metric)) return false;
    rest_ = line.substr(metric.size());
    return true;
  }

  bool isComment() const { return rest_.empty() || rest_.front() == '#'; }

  std::optional<Series> finish(std::string_view metric) {
    labels_.clear();
    unescaped_.clear();
    hasEscapes_ = rest_.find('\\') != std::string_view::npos;
    if (rest_.size() > longestLineBytes || (take('{') && !labels())) return std::nullopt;
    take('+');
    double value = 0;
    const char* const last = rest_.data() + rest_.size();
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    // A timestamp or an exemplar may follow.
    if (error != std::errc{} || (end != last && !isBlank(*end))) return std::nullopt;
    return Series{metric, labels_, value};
  }

 private:
  bool labels() {
    while (!take('}')) {
      const auto label = name();
      if (label.empty() || !take('=') || !take('"') || labels_.size() == mostLabels) return false;
      const auto value = quoted();
      if (!value) return false;
      labels_.push_back({label, *value});
      if (!take(',')) return take('}');
    }
    return true;
  }

  std::optional<std::string_view> quoted() {
    const auto value = rest_.substr(0, rest_.find('"'));
    if (value.size() == rest_.size()) return std::nullopt;
    if (hasEscapes_ && value.find('\\') != std::string_view::npos) return escaped();
    rest_.remove_prefix(value.size() + 1);
    return value;
  }

  std::optional<std::string_view> escaped() {
    std::string& value = unescaped_.emplace_front();
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == '"') {
        rest_.remove_prefix(i + 1);
        return value;
      }
      const bool escape = rest_[i] == '\\' && ++i < rest_.size();
      if (i < rest_.size()) value += escape && rest_[i] == 'n' ? '\n' : rest_[i];
    }
    return std::nullopt;
  }

  std::string_view name() {
    skipBlanks();
    std::size_t size = 0;
    while (size < rest_.size() && isNameCharacter(rest_[size])) ++size;
    const auto name = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return name;
  }

  bool take(char wanted) {
    skipBlanks();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skipBlanks() {
    while (!rest_.empty() && isBlank(rest_.front())) rest_.remove_prefix(1);
  }

  std::string_view rest_;
  bool hasEscapes_ = false;
  std::vector<Label> labels_;
  std::forward_list<std::string> unescaped_;
};

}  // namespace

int parseExposition(std::string_view page, const std::function<bool(std::string_view)>& wanted,
                    const std::function<void(const Series&)>& visit) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  if (page.starts_with(byteOrderMark)) page.remove_prefix(byteOrderMark.size());

  LineReader reader;
  int badLines = 0;
  // A metric's lines come together, so the answer for one usually holds for the next.
  std::string_view metric;
  bool isWanted = false;
  while (!page.empty()) {
    const auto line = page.substr(0, page.find('\n'));
    page.remove_prefix(std::min(page.size(), line.size() + 1));

    if (!reader.beginAs(metric, line)) {
      metric = reader.begin(line);
      isWanted = !metric.empty() && wanted(metric);
      if (metric.empty() && !reader.isComment()) ++badLines;
    }
    if (!isWanted) continue;

    if (const auto series = reader.finish(metric)) {
      visit(*series);
    } else {
      ++badLines;
    }
  }
  return badLines;
}

}  // namespace goodput::telemetry
