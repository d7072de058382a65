#include "verify/python/judge.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using testing::HasSubstr;

FrameworkResult without_gpu(const std::string& lines, bool has_driver,
                            RunnableFramework framework = {"jax", "JAX"}) {
  const std::string last = R"({"step": "device", "state": "failed", "detail": "none", "finished": true})";
  return judge_framework(framework, {.output = lines + '\n' + last}, has_driver);
}

TEST(FrameworkVerdict, AStubOnAMachineWithoutADriverIsNoFault) {
  const std::string stub = R"({"driver_code": 34, "driver_gpus": 0})";
  EXPECT_EQ(without_gpu(stub, false).verdict, Verdict::loaded);
  EXPECT_EQ(without_gpu(stub, true).verdict, Verdict::unrunnable);
}

TEST(FrameworkVerdict, ACrashAfterTheWorkIsNoPass) {
  const FrameworkResult result = judge_framework(
      {"jax", "JAX"},
      {.status = 139, .signal = 11, .output = R"({"step": "kernel", "state": "ok", "finished": true})"},
      true);
  EXPECT_EQ(result.verdict, Verdict::failed);
  EXPECT_THAT(result.detail, HasSubstr("after the JIT kernel it crashed"));
}

TEST(FrameworkVerdict, ABuildWithoutCudaCountsUnlessOthersBringItAlong) {
  const std::string cpu = R"({"version": "1", "has_cuda": false})";
  const FrameworkResult passed{.verdict = Verdict::passed};
  const FrameworkResult numba = without_gpu(cpu, true, {"numba", "Numba", true});
  EXPECT_EQ(decisive_framework({passed, without_gpu(cpu, true)}).verdict, Verdict::loaded);
  EXPECT_EQ(decisive_framework({passed, numba}).verdict, Verdict::passed);
  EXPECT_EQ(decisive_framework({numba}).verdict, Verdict::loaded);
}

} // namespace
} // namespace cudaenv
