// What the webhook and the extender make of bodies that no API server or scheduler would send.
#include "fleet/fixture.h"
#include "http/client.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

class Requests : public ClusterTest {
 protected:
  Requests() : ClusterTest(test::ControlPlaneOptions{}) {}

  /// "STATUS BODY".
  std::string post(const std::string& url, std::string body) {
    const http::Reply reply = caller_.send({.method = "POST", .url = url, .body = std::move(body)});
    return std::to_string(reply.status) + ' ' + reply.body + reply.failure;
  }

  void expectLimits(const std::string& url, std::string good, std::size_t largest) {
    EXPECT_THAT(post(url, "{"), StartsWith("400 the body is "));
    EXPECT_THAT(post(url, std::string(2000, '[') + std::string(2000, ']')),
                StartsWith("400 the body is "));
    good.resize(largest + 1, ' ');
    EXPECT_EQ(post(url, good), "413 the body is over " + std::to_string(largest) + " bytes\n");
    good.pop_back();
    EXPECT_THAT(post(url, good), StartsWith("200 "));
  }

 private:
  http::Client caller_{{.insecure = true}};
};

TEST_F(Requests, TheWebhookAndTheExtenderRefuseWhatIsPastTheirLimitsAndServeOn) {
  install("{admission: {enabled: true}, permissions: {scale: true}, scheduler: {enabled: true}}");
  const Operator& replica = startOperator();
  expectLimits("https://" + replica.endpoint("--admission-listen") + "/gate",
               R"({"request": {"uid": "1", "object": {}}})", 4 * kMebibyte);

  Operator extender({"", "--extender-listen=:0"},
                    plane.kubeconfigFor(kNamespace, "goodput-scheduler"));
  extender.start();
  expectLimits("http://" + extender.endpoint("--extender-listen") + "/prioritize",
               R"({"Pod": {}, "NodeNames": ["system"]})", 8 * kMebibyte);
}

}  // namespace
}  // namespace goodput::fleet
