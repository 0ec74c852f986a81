#include <fmt/core.h>

#include <atomic>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

struct Prices : ScalingTest {
  void price(const std::string& spec) {
    apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: h100}}
spec: {{nodeSelector: {{matchLabels: {{pool: h100}}}}, price: {}}}
)",
                      spec));
  }

  double billed(const std::string& node) {
    return resource("nodereports", node)["status"]["economics"]["hourlyCost"].number().value_or(0);
  }
};

TEST_F(Prices, UnlikeNodesAreNamedUntilTheyArePricedApartOrImported) {
  std::atomic<bool> broken = false;
  const Exporter openCost("127.0.0.1", test::freePort(), [&] {
    return fmt::format(
        "node_total_hourly_cost{{node=\"large\"}} {}\nnode_total_hourly_cost{{node=\"small\"}} 5\n"
        "node_total_hourly_cost{{node=\"spot\"}} 20\n",
        broken ? 0.04 : 40);
  });
  fleet.addNode(
      "large", {.labels = {{"pool", "h100"}, {"node.kubernetes.io/instance-type", "p5.48xlarge"}}});
  fleet.addNode("small",
                {.gpus = 1,
                 .labels = {{"pool", "h100"}, {"node.kubernetes.io/instance-type", "p5.4xlarge"}}});
  fleet.addNode("spot", {.labels = {{"pool", "h100"}, {"karpenter.sh/capacity-type", "spot"}}});
  install(fmt::format("prices: {{openCostURL: \"http://{}/metrics\"}}\n", openCost.endpoint()));
  Operator& replica = startOperator();
  price("{nodeHourly: 32}");
  EXPECT_THAT(plugin({"doctor", "-o", "json"}),
              AllOf(HasSubstr("unlike nodes all cost 32.00"), HasSubstr("(1 GPU, p5.4xlarge)"),
                    HasSubstr("(8 GPUs, spot)")));

  price(
      "{importFrom: OpenCost, overrides: [{nodeSelector: {matchLabels: "
      "{karpenter.sh/capacity-type: spot}}, nodeHourly: 12}]}");
  ASSERT_EVENTUALLY(billed("large"), DoubleEq(40));
  ASSERT_EVENTUALLY(billed("small"), DoubleEq(5));
  ASSERT_EVENTUALLY(billed("spot"), DoubleEq(12));
  EXPECT_THAT(plugin({"doctor", "-o", "json"}), Not(HasSubstr("unlike nodes")));

  broken = true;
  replica.restart();
  ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["importedPrices"]["problem"].string(),
                    "large: 0.04 an hour is no GPU node's price");
  EXPECT_EQ(resource("gpupools", "h100")["status"]["economics"]["hourlyCost"].number(), 57);
}

}  // namespace
}  // namespace goodput::fleet
