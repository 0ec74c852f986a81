#include "json/view.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace goodput::json {

struct Element {
  static View wrap(simdjson::dom::element element) {
    View view;
    view.element_ = std::bit_cast<decltype(view.element_)>(element);
    view.present_ = !element.is_null();
    return view;
  }

  static simdjson::dom::element of(const View& view) {
    return std::bit_cast<simdjson::dom::element>(view.element_);
  }

  template <typename T>
  static std::optional<T> as(const View& view) {
    T value{};
    if (!view || of(view).get(value) != simdjson::SUCCESS) return std::nullopt;
    return value;
  }
};

View View::operator[](std::string_view key) const {
  simdjson::dom::element field;
  if (!present_ || Element::of(*this)[key].get(field) != simdjson::SUCCESS) return {};
  return Element::wrap(field);
}

std::string_view View::text(std::string_view fallback) const {
  return Element::as<std::string_view>(*this).value_or(fallback);
}

std::optional<double> View::number() const { return Element::as<double>(*this); }

int View::integer(int fallback) const {
  using Limits = std::numeric_limits<int>;
  return static_cast<int>(
      std::clamp<double>(number().value_or(fallback), Limits::min(), Limits::max()));
}

bool View::flag(bool fallback) const { return Element::as<bool>(*this).value_or(fallback); }

std::vector<View> View::items() const {
  std::vector<View> items;
  if (const auto array = Element::as<simdjson::dom::array>(*this)) {
    items.reserve(array->size());
    for (const auto item : *array) items.push_back(Element::wrap(item));
  }
  return items;
}

std::vector<std::string> View::strings() const {
  std::vector<std::string> strings;
  for (const View item : items()) strings.push_back(item.string());
  return strings;
}

std::vector<std::pair<std::string_view, View>> View::fields() const {
  std::vector<std::pair<std::string_view, View>> fields;
  if (const auto object = Element::as<simdjson::dom::object>(*this)) {
    fields.reserve(object->size());
    for (const auto [key, value] : *object) fields.emplace_back(key, Element::wrap(value));
  }
  return fields;
}

std::string View::dump() const { return present_ ? simdjson::minify(Element::of(*this)) : "null"; }

Document::Document(std::string_view text) {
  auto tree = std::make_shared<simdjson::dom::document>();
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (const auto error = parser.parse_into_document(*tree, text.data(), text.size()).get(root)) {
    throw ParseError(std::string("not JSON: ") + simdjson::error_message(error));
  }
  tree_ = std::move(tree);
  root_ = Element::wrap(root);
}

}  // namespace goodput::json
