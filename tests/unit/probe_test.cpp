#include "verify/judge.hpp"
#include "verify/plan.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Selection selection_of(const char* cuda) {
  return {.toolkit = {.version = *Version::parse(cuda), .root = "/cuda"}};
}

/// A finished probe without a driver, which loaded these libraries.
Evidence evidence_of(const char* cuda, const OwnFiles& files, std::vector<LoadedLibrary> loaded) {
  const Selection selection = selection_of(cuda);
  return {
      selection, files, plan_probe(selection, files, {}), {.libraries = std::move(loaded), .finished = true}};
}

TEST(ProbeReport, KeepsEachStepsLatestStateAndPassesOverNoise) {
  const ProbeReport report = parse_report(R"({"step":{"kind":"open","library":"a","state":"begun"}}
{"step":{"kind":"open","library":"b","state":"begun"}}
a library's chatter
{"step":{"kind":"unheard of","state":"ok"}}
[1, 2]
{"runtime":12, "nvrtc":"12.4", "gpu":"none"}
{"step":{"kind":"open","library":"a","state":"failed","code":7}}
{"finished":tr)");
  ASSERT_EQ(report.steps.size(), 2);
  EXPECT_EQ(report.find(Step::Kind::open, "a")->code, 7);
  EXPECT_EQ(report.find(Step::Kind::open, "b")->state, Step::State::begun);
  EXPECT_TRUE(report.runtime.empty());
  EXPECT_EQ(report.nvrtc.text(), "12.4");
  EXPECT_FALSE(report.finished);
}

TEST(ProbeReport, CarriesADriverWhole) {
  const Driver sent{*Version::parse("535.104.05"),
                    {12, 2},
                    {{"GPU-1", "A100", {8, 0}, 80ULL << 30U, 5, false, true, {{42, 5}}}}};
  const Driver got = driver_from_json(*Json::parse(to_json(sent).dump()));
  EXPECT_EQ(to_json(got).dump(), to_json(sent).dump());
  EXPECT_EQ(got.version.text(), "535.104.05");
  EXPECT_EQ(got.gpus.at(0).persistent, false);
}

TEST(ProbePlan, LeavesOutWhatTheToolkitLacks) {
  const OwnFiles files{{"libcufft.so.10", "/cuda/libcufft.so.10"},
                       {"libnvrtc.so.12", "/shared/libnvrtc.so.12"}};
  EXPECT_THAT(plan_probe(selection_of("11.8"), files, {.full = true}).libraries(),
              ElementsAre("libcudart.so.11.0", "libcufft.so.10"));
}

TEST(ProbePlan, FindsTheSonamesOfAReleaseBeyondTheTable) {
  const OwnFiles files{{"libnvrtc.so", ""}, {"libnvrtc.so.19", ""}, {"libnvrtc.so.19.0.1", ""}};
  EXPECT_THAT(plan_probe(selection_of("19.0"), files, {}).libraries(),
              ElementsAre("libcudart.so.19", "libnvrtc.so.19"));
}

TEST(Judge, NeverPassesWithoutAKernelThatRan) {
  Evidence evidence = evidence_of("12.4", {}, {});
  evidence.plan.driver = "libcuda.so.1";
  EXPECT_EQ(judge(evidence).verdict(), Verdict::loaded);
  evidence.report.finished = false;
  EXPECT_EQ(judge(evidence).verdict(), Verdict::failed);
}

TEST(Judge, TakesTheRuntimesVersionFromItsFileButNotFromASoname) {
  for (const auto& [file, verdict] : {std::pair{"/cuda/libcudart.so.11.8.89", Verdict::loaded},
                                      {"/cuda/libcudart.so.11.0", Verdict::loaded},
                                      {"/cuda/libcudart.so.11.2.152", Verdict::failed}}) {
    EXPECT_EQ(
        judge(evidence_of("11.8", {{"libcudart.so.11.0", file}}, {{"libcudart.so.11.0", file}})).verdict(),
        verdict)
        << file;
  }
}

TEST(Judge, AcceptsCublasFromOutsideOnlyWhereNvidiaPutItThere) {
  const LoadedLibrary outside{"libcublas.so.10", "/usr/lib/libcublas.so.10.2.1.243"};
  EXPECT_EQ(judge(evidence_of("10.1", {}, {outside})).verdict(), Verdict::loaded);
  EXPECT_THAT(judge(evidence_of("11.2", {}, {outside})).decisive().detail,
              HasSubstr("not part of CUDA 11.2"));
}

} // namespace
} // namespace cudaenv
