#include "http/transfer.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cctype>
#include <new>

#include "base/text.h"

namespace goodput::http {
namespace {

constexpr std::size_t maxHeaderBytes = std::size_t{64} << 10;
constexpr long connectTimeoutSeconds = 10;
// Linux gives up after nine probes, so a dead peer is noticed in about 45 s.
constexpr long keepAliveIdleSeconds = 18;
constexpr long keepAliveIntervalSeconds = 3;

using Url = std::unique_ptr<CURLU, Releaser<curl_url_cleanup>>;

std::string part(const Url& url, CURLUPart which, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), which, &text, flags);
  const std::unique_ptr<char, Releaser<curl_free>> owner(text);
  return text != nullptr ? text : "";
}

bool isLoopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

}  // namespace

std::string escape(std::string_view text) {
  // To curl a length of 0 means "up to the terminator", which a view lacks.
  if (text.empty()) return {};
  const std::unique_ptr<char, Releaser<curl_free>> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

Multi makeMulti() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  Multi multi(initialised == CURLE_OK ? curl_multi_init() : nullptr);
  if (!multi) throw std::runtime_error("cannot start libcurl");
  return multi;
}

Transfer::Transfer(CURLM* multi, const Request& request, const Tls& tls, const Options& options)
    : multi_(multi), request_(request), onData_(options.onData), easy_(curl_easy_init()) {
  if (!easy_) throw std::bad_alloc();
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise a cancelled transfer waits for its name lookup.
  set(CURLOPT_QUICK_EXIT, 1L);
  // curl walks its whole cache of addresses after every transfer.
  set(CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  // To curl 0 means no limit.
  set(CURLOPT_TIMEOUT_MS, std::max<long>(request.timeout.count(), 1));
  set(CURLOPT_CONNECTTIMEOUT, connectTimeoutSeconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TCP_KEEPIDLE, keepAliveIdleSeconds);
  set(CURLOPT_TCP_KEEPINTVL, keepAliveIntervalSeconds);
  if (options.acceptGzip) set(CURLOPT_ACCEPT_ENCODING, "gzip");

  setAddress(tls, options.proxyUrl);
  setTls(tls);
  setMessage();
  setCallbacks();
  // A transfer with no URL ends at once, the way any other failure does.
  if (!reply_.failure.empty()) set(CURLOPT_URL, nullptr);
  curl_multi_add_handle(multi_, easy_.get());
}

Transfer::~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

void Transfer::setAddress(const Tls& tls, const std::optional<std::string>& proxyUrl) {
  const Url url(curl_url());
  if (const auto error = curl_url_set(url.get(), CURLUPART_URL, request_.url.c_str(), 0)) {
    fail(std::string("bad URL: ") + curl_url_strerror(error));
    return;
  }
  const std::string host = part(url, CURLUPART_HOST);
  if (proxyUrl) {
    set(CURLOPT_PROXY, proxyUrl->c_str());
    set(CURLOPT_NOPROXY, "");
  } else if (isLoopback(host)) {
    set(CURLOPT_PROXY, "");
  }
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

  if (!tls.serverName.empty()) {
    // curl verifies the URL's host, so the name goes there and the connection is steered back.
    const std::string authority = host + ":" + part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    connectTo_.reset(curl_slist_append(nullptr, ("::" + authority).c_str()));
    set(CURLOPT_CONNECT_TO, connectTo_.get());
    addHeader("Host", authority);
    if (curl_url_set(url.get(), CURLUPART_HOST, tls.serverName.c_str(), 0) != CURLUE_OK) {
      fail("the TLS server name is not a host name");
    }
  }
  set(CURLOPT_URL, part(url, CURLUPART_URL).c_str());
}

void Transfer::setTls(const Tls& tls) {
  const auto setPem = [this](CURLoption option, const std::string& pem) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    if (!pem.empty()) set(option, &blob);
  };
  setPem(CURLOPT_CAINFO_BLOB, tls.caPem);
  setPem(CURLOPT_SSLCERT_BLOB, tls.certificatePem);
  setPem(CURLOPT_SSLKEY_BLOB, tls.keyPem);
  // The system's folder of roots would be trusted beside ours, and stops curl caching its bundle.
  set(CURLOPT_CAPATH, nullptr);
  if (!tls.caPem.empty()) set(CURLOPT_CAINFO, nullptr);
  set(CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
  set(CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
}

void Transfer::setMessage() {
  if (request_.method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  } else if (request_.method != "GET") {
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_POSTFIELDS, request_.body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    addHeader("Expect", "");
  }
  for (const auto& [name, value] : request_.headers) addHeader(name, value);
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::addHeader(const std::string& name, const std::string& value) {
  const std::string line = name + ": " + value;
  if (line.find_first_of("\r\n") != std::string::npos) {
    fail("a request header holds a line break");
    return;
  }
  headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
}

void Transfer::setCallbacks() {
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_HEADERFUNCTION, &receive<&Transfer::takeHeader>);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &receive<&Transfer::takeBody>);
  set(CURLOPT_PREREQDATA, this);
  const curl_prereq_callback onConnected = [](void* self, char*, char*, int, int) {
    auto& transfer = *static_cast<Transfer*>(self);
    const bool proceed = transfer.guarded([&] { return transfer.beforeSending(); });
    return proceed ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  };
  set(CURLOPT_PREREQFUNCTION, onConnected);
}

template <bool (Transfer::*Take)(std::string_view)>
std::size_t Transfer::receive(char* data, std::size_t, std::size_t size, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  const std::string_view piece(data, size);
  return transfer.guarded([&] { return (transfer.*Take)(piece); }) ? size : CURL_WRITEFUNC_ERROR;
}

// An exception must not unwind through curl's C frames.
bool Transfer::guarded(const std::function<bool()>& step) noexcept {
  try {
    return step();
  } catch (...) {
    thrown_ = std::current_exception();
    return false;
  }
}

bool Transfer::beforeSending() {
  // When a kept-alive connection dies unanswered curl sends again, though the peer may have acted.
  if (std::exchange(sent_, true) && request_.method != "GET") {
    reply_.broken = true;
    return fail("the connection closed before a reply came");
  }
  return !request_.maySend || request_.maySend() || fail("the request was withheld");
}

bool Transfer::takeHeader(std::string_view line) {
  headerBytes_ += line.size();
  if (headerBytes_ > maxHeaderBytes) return fail("the reply's headers are longer than 64 KiB");
  if (base::trimmed(line).empty()) {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    reply_.status = static_cast<int>(status);
    return takeBody({});
  }
  if (const auto colon = line.find(':'); colon != line.npos && !line.starts_with("HTTP/")) {
    std::string name(line.substr(0, colon));
    for (char& letter : name) letter = std::tolower(static_cast<unsigned char>(letter));
    reply_.headers.emplace_back(std::move(name), base::trimmed(line.substr(colon + 1)));
  }
  return true;
}

bool Transfer::takeBody(std::string_view data) {
  if (streaming()) {
    readerLeft_ = !(*onData_)(data);
    return !readerLeft_;
  }
  if (data.size() > request_.maxReplyBytes - reply_.body.size()) {
    return fail("the reply is longer than " + std::to_string(request_.maxReplyBytes) + " bytes");
  }
  reply_.body.append(data);
  return true;
}

bool Transfer::fail(std::string why) {
  reply_.failure = std::move(why);
  return false;
}

std::string Transfer::explain(CURLcode result) const {
  if (result == CURLE_OPERATION_TIMEDOUT) {
    if (!sent_) return "timed out while connecting";
    return "timed out after " + std::to_string(request_.timeout.count()) + " ms";
  }
  // curl keeps the first detail, which is of the old connection if it went on to make a new one.
  const std::string detail = sent_ && !reply_.broken ? "" : detail_.data();
  // It also quotes a proxy URL that it dislikes, password and all.
  const bool usable = !detail.empty() && detail.find('@') == std::string::npos;
  return usable ? detail : curl_easy_strerror(result);
}

Reply Transfer::finish(CURLcode result) {
  if (thrown_) std::rethrow_exception(thrown_);
  if (result != CURLE_OK && !readerLeft_ && reply_.failure.empty()) {
    reply_.broken = result == CURLE_SEND_ERROR || result == CURLE_RECV_ERROR ||
                    result == CURLE_GOT_NOTHING || result == CURLE_PARTIAL_FILE;
    reply_.failure = explain(result);
  }
  if (!reply_.failure.empty()) reply_.body = std::string();
  return std::move(reply_);
}

}  // namespace goodput::http
