#include "http/client.h"

#include <curl/curl.h>

namespace goodput::http {

std::string escape(std::string_view text) {
  // To curl a length of 0 means "up to the terminator", which a view lacks.
  if (text.empty()) return {};
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), &curl_free);
  return escaped.get();
}

}  // namespace goodput::http
