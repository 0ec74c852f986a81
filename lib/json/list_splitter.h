#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace goodput::json {

/// Cuts the items out of a JSON list as its text arrives, so that only one is in memory at a time:
/// parsed whole, a document takes five times its length. It validates nothing.
class ListSplitter {
 public:
  /// `depth` counts the brackets around an item: 2 for `{"items": [ITEM]}`. An item that is longer
  /// than `longestItemBytes` is skipped.
  ListSplitter(long depth, std::size_t longestItemBytes,
               std::function<void(std::string_view)> onItem)
      : itemDepth_(depth), longestItemBytes_(longestItemBytes), onItem_(std::move(onItem)) {}

  /// Pieces may be cut anywhere.
  void feed(std::string_view piece);
  /// The document so far, with no items.
  const std::string& envelope() const { return envelope_; }
  int skipped() const { return skipped_; }

 private:
  enum class Place { Envelope, BetweenItems, Item };

  std::size_t nextBracket(std::string_view text);
  void keep(std::string_view text);
  void takeBracket(char bracket);

  long itemDepth_;
  std::size_t longestItemBytes_;
  std::function<void(std::string_view)> onItem_;
  std::string envelope_;
  std::string item_;
  Place place_ = Place::Envelope;
  long depth_ = 0;
  int skipped_ = 0;
  bool inString_ = false;
  bool escaped_ = false;
};

}  // namespace goodput::json
