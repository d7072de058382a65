#include "catalog/cudnns.hpp"
#include "catalog/toolkits.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

std::string status(const Version& cuda, std::string_view driver, const Version& capability) {
  const Driver machine{.version = Version::parse(driver).value_or(Version{}),
                       .gpus = {{.capability = capability}}};
  return describe(run_status(cuda, machine), cuda);
}

TEST(Compat, SaysWhetherADriverAndGpuRunAToolkit) {
  EXPECT_EQ(status({12, 4}, "550.54.14", {8, 0}), "runs");
  EXPECT_EQ(status({11, 2}, "580.95.05", {9, 0}), "runs");
  EXPECT_EQ(status({12, 4}, "535.104.05", {8, 0}), "runs without PTX JIT");
  EXPECT_EQ(status({13, 0}, "550.54.14", {8, 0}), "needs driver 580");
  EXPECT_EQ(status({13, 0}, "580.95.05", {7, 0}), "GPU unsupported");
  EXPECT_EQ(status({14, 0}, "580.95.05", {7, 0}), "unknown");
  EXPECT_EQ(status({12, 4}, "", {}), "unknown");
}

TEST(Compat, KnowsEachDriversCeiling) {
  EXPECT_EQ(cuda_ceiling(Version::parse("440").value()), Version(10, 2));
  EXPECT_EQ(cuda_ceiling(Version::parse("570.124.06").value()), Version(12, 8));
  EXPECT_EQ(cuda_ceiling(Version::parse("304").value()), std::nullopt);
}

TEST(Compat, KnowsSonamesAndCarriesThemThroughAMajor) {
  EXPECT_EQ(toolkit_soname({11, 8}, "cudart"), "libcudart.so.11.0");
  EXPECT_EQ(toolkit_soname({13, 9}, "cublas"), "libcublas.so.13");
  EXPECT_EQ(toolkit_soname({11, 8}, "nvJitLink"), std::nullopt);
  EXPECT_EQ(toolkit_soname({14, 0}, "cudart"), std::nullopt);
}

TEST(Compat, KnowsWhichCudnnsSuitAToolkitAndWhichGpusTheyDrop) {
  EXPECT_EQ(cudnn_builds_for({10, 1}).back().version.text(), "8.0.5");
  EXPECT_EQ(cudnn_builds_for({11, 8}).back().version.text(), "9.10.2");
  EXPECT_EQ(cudnn_min_capability({9, 10}, {12, 9}), Version(5, 0));
  EXPECT_EQ(cudnn_min_capability({9, 11}, {12, 9}), Version(7, 5));
  EXPECT_EQ(cudnn_min_capability({8, 7}, {11, 4}), Version(3, 5));
  EXPECT_EQ(cudnn_min_capability({8, 8}, {11, 4}), Version(5, 0));
}

TEST(Compat, KnowsWhichReleasesShareARuntime) {
  EXPECT_THAT(releases_with_build("cudart", {12, 9, 79}),
              testing::ElementsAre(Version(12, 9, 1), Version(12, 9, 2)));
}

} // namespace
} // namespace cudaenv
