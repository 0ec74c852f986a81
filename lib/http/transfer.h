#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <optional>

#include "http/client.h"

namespace goodput::http {

template <auto Release>
struct Releaser {
  void operator()(auto* pointer) const { Release(pointer); }
};

/// Runs transfers, and owns the connections that they leave open.
using Multi = std::unique_ptr<CURLM, Releaser<curl_multi_cleanup>>;
Multi makeMulti();

/// One exchange on libcurl, for Client and Fetcher alone. It is part of `multi`, which the owner
/// drives, from construction to destruction.
class Transfer {
 public:
  struct Options {
    /// Empty for none; absent to follow the environment.
    std::optional<std::string> proxyUrl;
    bool acceptGzip = false;
    const std::function<bool(std::string_view)>* onData = nullptr;
  };

  /// `request` and `tls` must outlive it.
  Transfer(CURLM* multi, const Request& request, const Tls& tls, const Options& options);
  Transfer(const Transfer&) = delete;
  ~Transfer();

  CURL* handle() const { return easy_.get(); }
  /// Takes curl's verdict. Throws what a callback threw.
  Reply finish(CURLcode result);

 private:
  using List = std::unique_ptr<curl_slist, Releaser<curl_slist_free_all>>;

  template <typename T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }
  void setAddress(const Tls& tls, const std::optional<std::string>& proxyUrl);
  void setTls(const Tls& tls);
  void setMessage();
  void setCallbacks();
  void addHeader(const std::string& name, const std::string& value);

  template <bool (Transfer::*Take)(std::string_view)>
  static std::size_t receive(char* data, std::size_t, std::size_t size, void* self);
  bool guarded(const std::function<bool()>& step) noexcept;
  bool beforeSending();
  bool takeHeader(std::string_view line);
  bool takeBody(std::string_view data);
  bool streaming() const { return onData_ != nullptr && reply_.status / 100 == 2; }
  bool fail(std::string why);
  std::string explain(CURLcode result) const;

  CURLM* multi_;
  const Request& request_;
  const std::function<bool(std::string_view)>* onData_;
  List headers_;
  List connectTo_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Reply reply_;
  std::size_t headerBytes_ = 0;
  bool sent_ = false;
  bool readerLeft_ = false;
  std::exception_ptr thrown_;
  std::unique_ptr<CURL, Releaser<curl_easy_cleanup>> easy_;
};

}  // namespace goodput::http
