#include "providers/external_grpc.h"

#include <gmock/gmock.h>

#include "grpc_cloud.h"
#include "wire.h"

namespace goodput::providers {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;
using test::wire::bytes;

class ExternalGrpc : public Test {
 protected:
  std::unique_ptr<Provider> connect(const rpc::Tls& tls, const std::string& group = "h100") {
    const Access access{unused, {.grpcTls = tls}, 1h, [] { return model::List<model::Node>{}; }};
    return connectExternalGrpc({cloud.address(), group}, access, {});
  }
  std::string problemWith(const rpc::Tls& tls, const std::string& group = "h100") {
    return connect(tls, group)->read(Provider::Read::Live).problem;
  }

  fleet::GrpcCloud cloud{nullptr, 3};
  kube::Client unused{{.server = "https://" + cloud.address()}};
};

TEST_F(ExternalGrpc, EachSideMustTrustTheOther) {
  const test::TempDir files;
  const auto stranger = test::selfSigned(files, "stranger");
  const auto [ca, certificate, key] = cloud.clientTls();

  EXPECT_EQ(problemWith({ca, certificate, key}), "");
  const auto refused = StartsWith("Refresh at " + cloud.address());
  EXPECT_THAT(problemWith({ca, stranger.certificate, stranger.key}), refused);
  EXPECT_THAT(problemWith({stranger.certificate, certificate, key}), refused);
  EXPECT_THAT(problemWith({}), refused);
  EXPECT_THAT(problemWith({files / "none", certificate, key}), HasSubstr("No such file"));
  EXPECT_THAT(problemWith({"/dev/zero", certificate, key}), HasSubstr("larger than 16 MiB"));
  EXPECT_THAT(problemWith({files.write("note", "hello"), certificate, key}),
              HasSubstr("holds no PEM"));
  const auto saved = files.write("saved", "\xEF\xBB\xBF" + test::readFile(ca));
  EXPECT_EQ(problemWith({saved, certificate, key}), "");
  EXPECT_THAT(problemWith({ca, certificate, key}, "a100"), HasSubstr("no node group a100"));
}

TEST_F(ExternalGrpc, AResizeThatIsSentTwiceActsOnce) {
  const auto provider = connect(cloud.clientTls());
  provider->resize({"h100", 3, 5});
  provider->resize({"h100", 3, 5});
  EXPECT_THROW(provider->resize({"h100", 3, 4}), TargetMoved);

  const auto id = [](const char* node) { return fleet::Fleet::providerId(node); };
  provider->resize({"h100", 5, 4, {id("h100-1")}});
  provider->resize({"h100", 5, 4, {id("h100-1")}});
  EXPECT_THROW(provider->resize({"h100", 4, 3}), rpc::Error) << "the server must not pick one";
  cloud.backOrder();
  provider->resize({"h100", 4, 5});
  provider->resize({"h100", 5, 3, {id("h100-1"), id("h100-3")}, 1});
  EXPECT_THAT(cloud.resizes(), ElementsAre(5, 4, 5, 4, 3));
  EXPECT_THAT(cloud.nodes(), ElementsAre("h100-0", "h100-2", "h100-4"));
}

TEST_F(ExternalGrpc, ReadsATemplateUnderItsOldAndItsNewNumber) {
  const auto pair = [](const std::string& key, const std::string& value) {
    return bytes(1, key) + bytes(2, value);
  };
  const std::string node = bytes(1, bytes(11, pair("pool", "h100"))) +
                           bytes(2, bytes(5, pair("gpu", "yes") + bytes(3, "NoExecute"))) +
                           bytes(3, bytes(2, pair("nvidia.com/gpu", bytes(1, "8"))));
  for (const int field : {1, 2}) {
    cloud.setTemplate(bytes(field, node));
    const auto shape = connect(cloud.clientTls())->read(Provider::Read::Cached).shape;
    ASSERT_TRUE(shape);
    EXPECT_EQ(shape->labels["pool"], "h100");
    EXPECT_EQ(shape->taints.at(0), (model::Taint{"gpu", "yes", model::Effect::NoExecute}));
    EXPECT_EQ(shape->allocatable.gpus(), 8);
  }
}

}  // namespace
}  // namespace goodput::providers
