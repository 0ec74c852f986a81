#include "cli/input/yaml.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output/data.h"

namespace goodput::cli {
namespace {

// Aliases can make a short file stand for an endless one.
constexpr int mostValues = 200'000;
constexpr std::size_t mostBytes = 64 << 20;
constexpr int deepestNesting = 64;
constexpr auto tooLarge = "is too large or too deeply nested";

struct Size {
  int values = 0;
  /// Of their texts and their paths.
  std::size_t bytes = 0;
};

Json scalarOf(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() != "?") return text;
  if (bool flag = false; YAML::convert<bool>::decode(node, flag)) return flag;
  const auto number = base::parseNumber(text.starts_with('+') ? text.substr(1) : text);
  if (!number) return text;
  const bool whole = std::floor(*number) == *number && std::abs(*number) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

class Converter {
 public:
  Converter(YamlDocument& document, Size& size) : document_(document), size_(size) {}

  Json convert(const YAML::Node& node, const std::string& field, int depth) {
    document_.lines.try_emplace(field, node.Mark().line + 1);
    size_.bytes += field.size() + (node.IsScalar() ? node.Scalar().size() : 0);
    if (++size_.values > mostValues || size_.bytes > mostBytes || depth > deepestNesting) {
      throw UsageError(document_.mistake("", tooLarge));
    }
    if (node.IsMap()) return convertMap(node, field, depth);
    if (!node.IsSequence()) return node.IsScalar() ? scalarOf(node) : Json();
    Json list = Json::array();
    for (const auto& item : node) {
      list.push_back(convert(item, itemIn(field, list.size()), depth + 1));
    }
    return list;
  }

 private:
  Json convertMap(const YAML::Node& node, const std::string& parent, int depth) {
    Json map = Json::object();
    Json merged = Json::array();
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      if (key == "<<") {
        const Json more = convert(entry.second, fieldIn(parent, key), depth + 1);
        merged = more.is_array() ? more : Json::array({more});
        continue;
      }
      const std::string field = fieldIn(parent, key);
      document_.lines[field] = entry.first.Mark().line + 1;
      if (map.contains(key)) throw UsageError(document_.mistake(field, "is given twice"));
      map[key] = convert(entry.second, field, depth + 1);
    }
    for (const Json& more : merged) {
      if (!more.is_object()) throw UsageError(document_.mistake(parent, "<< needs a map"));
      map.insert(more.begin(), more.end());
    }
    return map;
  }

  YamlDocument& document_;
  Size& size_;
};

/// yaml-cpp never consumes a comma that begins a document, and finds empty documents there for
/// ever. It also builds a whole document before anything can look at its size.
class ProgressCheck : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (mark.pos == lastStart_) throw YAML::ParserException(mark, "a stray character");
    lastStart_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, YAML::anchor_t) override { count(mark); }
  void OnAlias(Mark mark, YAML::anchor_t) override { count(mark); }
  void OnScalar(Mark mark, Text, YAML::anchor_t, Text) override { count(mark); }
  void OnSequenceStart(Mark mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {
    count(mark);
  }
  void OnSequenceEnd() override {}
  void OnMapStart(Mark mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {
    count(mark);
  }
  void OnMapEnd() override {}

  void count(Mark mark) {
    // Each value may have a key.
    if (++nodes_ > 2 * mostValues)
      throw YAML::ParserException(mark, fmt::format("it {}", tooLarge));
  }

  int nodes_ = 0;
  int lastStart_ = -1;
};

std::vector<YAML::Node> loadAll(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  ProgressCheck check;
  while (parser.HandleNextDocument(check)) {
  }
  return YAML::LoadAll(text);
}

}  // namespace

std::string YamlDocument::mistake(std::string_view field, std::string_view what) const {
  std::string_view known = field;
  while (!known.empty() && !lines.contains(known)) {
    const auto last = known.find_last_of(".[");
    known = known.substr(0, last == std::string_view::npos ? 0 : last);
  }
  return fmt::format("{}:{}: {}{}{}", file, lines.find(known)->second, field,
                     field.empty() ? "" : ": ", what);
}

std::vector<YamlDocument> parseYaml(const std::string& text, const std::string& file) {
  // The scanner reads a list in brackets to its end before it reports any of it.
  const auto opensValue = [](char letter) {
    return letter == '[' || letter == '{' || letter == ',';
  };
  if (std::ranges::count_if(text, opensValue) > mostValues)
    throw UsageError(fmt::format("{} {}", file, tooLarge));

  std::vector<YamlDocument> documents;
  Size size;
  try {
    for (const YAML::Node& node : loadAll(text)) {
      if (node.IsNull()) continue;
      YamlDocument& document = documents.emplace_back(YamlDocument{.file = file});
      document.value = json::Document(jsonText(Converter(document, size).convert(node, "", 0)));
    }
  } catch (const YAML::Exception& error) {
    throw UsageError(fmt::format("{}:{}: not YAML: {}", file, error.mark.line + 1, error.msg));
  }
  return documents;
}

std::string fieldIn(std::string_view parent, std::string_view key) {
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key);
}

std::string itemIn(std::string_view parent, std::size_t index) {
  return fmt::format("{}[{}]", parent, index);
}

}  // namespace goodput::cli
