#include "http/tls_server.h"

#include <gmock/gmock.h>

#include "http/client.h"
#include "support/process.h"

namespace goodput::http {
namespace {

struct Pair {
  std::string certificate;
  std::string key;
};

Pair selfSigned() {
  const test::TempDir out;
  test::run({"openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
             "ec_paramgen_curve:prime256v1", "-subj", "/CN=test", "-addext",
             "subjectAltName=IP:127.0.0.1", "-out", out / "crt", "-keyout", out / "key"})
      .checked();
  return {test::readFile(out / "crt"), test::readFile(out / "key")};
}

TEST(TlsServer, ServesARenewedCertificateOnceItsKeyHasArrivedToo) {
  const auto old = selfSigned();
  const auto renewed = selfSigned();
  const test::TempDir files{{"crt", old.certificate}, {"key", old.key}};
  const TlsServer server(
      {.listen = "127.0.0.1:0"}, {files / "crt", files / "key"},
      [](const Call& call, const Respond& respond) { respond({.body = call.body}); });
  const Request request{.method = "POST",
                        .url = "https://127.0.0.1:" + std::to_string(server.port()),
                        .body = std::string(50'000, 'x')};
  const auto serves = [&](const Pair& pair) {
    return Client({.caPem = pair.certificate}).send(request).body == request.body;
  };
  Client connected({.caPem = old.certificate});
  EXPECT_TRUE(connected.send(request).ok());

  files.write("crt", renewed.certificate);
  EXPECT_TRUE(serves(old));
  files.write("key", renewed.key);
  EXPECT_TRUE(serves(renewed));
  EXPECT_FALSE(serves(old));
  EXPECT_TRUE(connected.send(request).ok());
}

TEST(TlsServer, NamesTheFilesThatItCannotUse) {
  const test::TempDir files{{"crt", selfSigned().certificate}, {"key", selfSigned().key}};
  EXPECT_THAT([&] { TlsServer({.listen = "127.0.0.1:0"}, {files / "crt", files / "key"}, {}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(files / "key")));
}

}  // namespace
}  // namespace goodput::http
