#include "cli/input/cel.h"

#include <nlohmann/json.hpp>
#include <regex.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace goodput::cli {
namespace {

struct Unsupported : std::exception {};

/// Evaluates as it parses. A field that is absent is null, which makes `has` a plain function.
class Evaluator {
 public:
  Evaluator(std::string_view rule, const Json& self) : rest_(rule), self_(self) {}

  bool whole() {
    const Json value = either();
    if (!peek().empty() || !value.is_boolean()) throw Unsupported();
    return value == true;
  }

 private:
  Json either() {
    Json value = both();
    while (take("||")) value = both() == true || value == true;
    return value;
  }

  Json both() {
    Json value = relation();
    while (take("&&")) value = relation() == true && value == true;
    return value;
  }

  Json relation() {
    Json left = negation();
    if (take("==")) return left == negation();
    if (take("!=")) return left != negation();
    if (take("<=")) return left <= negation();
    if (take(">=")) return left >= negation();
    if (take("<")) return left < negation();
    if (take(">")) return left > negation();
    if (!take("in ")) return left;
    const Json list = negation();
    return std::find(list.begin(), list.end(), left) != list.end();
  }

  Json negation() { return take("!") ? Json(negation() == false) : selection(); }

  Json selection() {
    Json value = primary();
    while (take(".")) {
      const std::string name(word());
      if (take("(")) {
        value = method(name, textOf(value), textOf(closed()));
      } else {
        value = value.is_object() ? value.value(name, Json()) : Json();
      }
    }
    return value;
  }

  Json primary() {
    if (take("(")) return closed();
    if (take("has(")) return !closed().is_null();
    if (take("size(")) {
      const Json value = closed();
      return value.is_string() ? textOf(value).size() : value.size();
    }
    if (take("'")) {
      const auto text = rest_.substr(0, rest_.find('\''));
      rest_.remove_prefix(text.size());
      expect("'");
      return text;
    }
    if (take("[")) {
      Json list = Json::array();
      for (bool more = true; more; more = take(",")) list.push_back(either());
      expect("]");
      return list;
    }
    const auto name = word();
    if (name == "self") return self_;
    if (const auto number = base::parseNumber(name)) return *number;
    throw Unsupported();
  }

  static bool method(std::string_view name, const std::string& text, const std::string& argument) {
    if (name == "matches") return matchesPattern(argument, text);
    if (name == "startsWith") return text.starts_with(argument);
    throw Unsupported();
  }

  static std::string textOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : "";
  }

  Json closed() {
    Json value = either();
    expect(")");
    return value;
  }

  std::string_view word() {
    const auto inWord = [](unsigned char c) { return std::isalnum(c) != 0; };
    const auto rest = peek();
    const auto found = rest.substr(0, std::ranges::find_if_not(rest, inWord) - rest.begin());
    if (found.empty()) throw Unsupported();
    rest_.remove_prefix(found.size());
    return found;
  }

  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
    return rest_;
  }

  bool take(std::string_view token) {
    if (!peek().starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) throw Unsupported();
  }

  std::string_view rest_;
  const Json& self_;
};

}  // namespace

std::optional<bool> meetsRule(std::string_view rule, const Json& self) {
  try {
    return Evaluator(rule, self).whole();
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

bool matchesPattern(const std::string& pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return true;
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

}  // namespace goodput::cli
