#include "json/list_splitter.h"

namespace goodput::json {

void ListSplitter::feed(std::string_view piece) {
  for (auto at = nextBracket(piece); at != piece.npos; at = nextBracket(piece)) {
    keep(piece.substr(0, at));
    takeBracket(piece[at]);
    piece.remove_prefix(at + 1);
  }
  keep(piece);
}

/// Passes over strings, and over the brackets inside an item, to the next that matters.
std::size_t ListSplitter::nextBracket(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (escaped_) {
      escaped_ = false;
    } else if (inString_) {
      escaped_ = letter == '\\';
      inString_ = letter != '"';
    } else if (letter == '"') {
      inString_ = true;
    } else if (letter == '{' || letter == '[') {
      if (depth_++ <= itemDepth_) return at;
    } else if (letter == '}' || letter == ']') {
      if (--depth_ <= itemDepth_) return at;
    }
  }
  return text.npos;
}

void ListSplitter::keep(std::string_view text) {
  if (place_ == Place::Envelope) envelope_.append(text);
  if (place_ != Place::Item || item_.size() > longestItemBytes_) return;
  item_.append(text);
  // Counted at once, so that a caller can give up on an item that never ends.
  if (item_.size() > longestItemBytes_) ++skipped_;
}

void ListSplitter::takeBracket(char bracket) {
  switch (place_) {
    case Place::Envelope:
      envelope_ += bracket;
      if (bracket == '[' && depth_ == itemDepth_) place_ = Place::BetweenItems;
      break;
    case Place::BetweenItems:
      place_ = depth_ > itemDepth_ ? Place::Item : Place::Envelope;
      keep({&bracket, 1});
      break;
    case Place::Item:
      keep({&bracket, 1});
      place_ = Place::BetweenItems;
      if (item_.size() <= longestItemBytes_) onItem_(item_);
      item_.clear();
      break;
  }
}

}  // namespace goodput::json
