#include "gzip/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <stdexcept>

namespace goodput::gzip {
namespace {

/// Sixteen more than the window's size asks for gzip's header.
constexpr int windowBits = MAX_WBITS + 16;

/// Steps the stream through `input`, and then ends it.
std::string run(z_stream& stream, int (*step)(z_streamp, int), int (*end)(z_streamp),
                std::string_view input, std::size_t most) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  std::string output;
  int status = Z_OK;
  while (stream.avail_out == 0 && status != Z_STREAM_END && output.size() <= most) {
    stream.avail_out = 1U << 16;
    output.resize(stream.total_out + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(output.data()) + stream.total_out;
    status = step(&stream, Z_FINISH);
  }
  output.resize(stream.total_out);
  end(&stream);
  if (output.size() > most) throw std::runtime_error("it is too large");
  if (status != Z_STREAM_END) throw std::runtime_error("it is not a whole gzip stream");
  return output;
}

}  // namespace

std::string compress(std::string_view text) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowBits, 8, Z_DEFAULT_STRATEGY);
  return run(stream, deflate, deflateEnd, text, std::string::npos);
}

std::string expand(std::string_view bytes, std::size_t most) {
  z_stream stream{};
  inflateInit2(&stream, windowBits);
  return run(stream, inflate, inflateEnd, bytes, most);
}

}  // namespace goodput::gzip
