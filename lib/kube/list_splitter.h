#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace goodput::kube {

/// Cuts the items out of a JSON list as its text arrives, so that only one is in memory at a time:
/// parsed whole, a page of pods takes tens of megabytes. It validates nothing.
class ListSplitter {
 public:
  explicit ListSplitter(std::function<void(std::string_view)> onItem)
      : onItem_(std::move(onItem)) {}

  /// Pieces may be cut anywhere.
  void feed(std::string_view piece);
  /// The list so far, with no items.
  const std::string& envelope() const { return envelope_; }
  std::size_t bytesHeld() const { return envelope_.size() + item_.size(); }

 private:
  enum class Place { Envelope, BetweenItems, Item };

  std::size_t nextBracket(std::string_view text);
  void keep(std::string_view text);
  void takeBracket(char bracket);

  std::function<void(std::string_view)> onItem_;
  std::string envelope_;
  std::string item_;
  Place place_ = Place::Envelope;
  long depth_ = 0;
  bool inString_ = false;
  bool escaped_ = false;
};

}  // namespace goodput::kube
