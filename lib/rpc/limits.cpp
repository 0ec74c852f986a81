#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "rpc/rpc.h"

namespace goodput::rpc {
namespace {

using Wire = google::protobuf::internal::WireFormatLite;

/// Text is counted as if it were a message, which can only count too much.
void spend(std::string_view bytes, int depth, int& left) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  while (const std::uint32_t tag = input.ReadTag()) {
    if (--left < 0) throw Error("the message has too many fields");
    if (depth > 1 && Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED) {
      int size = 0;
      if (!input.ReadVarintSizeAsInt(&size)) return;
      spend(bytes.substr(input.CurrentPosition(), size), depth - 1, left);
      if (!input.Skip(size)) return;
    } else if (!Wire::SkipField(&input, tag)) {
      return;
    }
  }
}

}  // namespace

void limitFields(std::string_view bytes, int depth, int most) { spend(bytes, depth, most); }

}  // namespace goodput::rpc
