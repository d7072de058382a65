#include "catalog/jit_packages.hpp"
#include "python/jupyter.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using Output = JitSearch::Output;

JitFault judged(Output output, const char* cuda, const char* gpu, const char* driver,
                VersionBounds cudas = {}) {
  const auto version = [](const char* text) { return Version::parse(text).value_or(Version{}); };
  return judge_jit_tool({.cudas = std::move(cudas), .output = output}, version(cuda), version(gpu),
                        version(driver));
}

TEST(JitTool, MachineCodeNeedsTheGpusOwnTarget) {
  EXPECT_EQ(judged(Output::cubin, "12.8", "12.0", "580"), JitFault::none);
  EXPECT_EQ(judged(Output::cubin, "12.8", "12.1", "580"), JitFault::older_than_gpu);
  EXPECT_EQ(judged(Output::cubin, "11.5", "9.0", "580"), JitFault::older_than_gpu);
  EXPECT_EQ(judged(Output::cubin, "13.0", "7.0", "580"), JitFault::dropped_gpu);
  EXPECT_EQ(judged(Output::ptx, "11.5", "9.0", "580"), JitFault::none);
}

TEST(JitTool, OnlyPtxNeedsADriverAsNewAsTheTool) {
  EXPECT_EQ(judged(Output::ptx, "12.9", "8.0", "550.54.14"), JitFault::driver_cannot_compile);
  EXPECT_EQ(judged(Output::linked, "12.9", "8.0", "550.54.14"), JitFault::none);
  EXPECT_EQ(judged(Output::cubin, "13.0", "8.0", "550.54.14"), JitFault::driver_cannot_run);
}

TEST(JitTool, ThePackagesBoundsTakeInTheirLastSeries) {
  const VersionBounds bounds{{12, 3}, *Version::parse("12")};
  EXPECT_EQ(judged(Output::cubin, "12.2", "8.0", "", bounds), JitFault::older_than_package);
  EXPECT_EQ(judged(Output::cubin, "12.9", "8.0", "", bounds), JitFault::none);
  EXPECT_EQ(judged(Output::cubin, "13.0", "8.0", "", bounds), JitFault::newer_than_package);
}

TEST(JitTool, WhatIsUnknownIsNoFault) {
  EXPECT_EQ(judged(Output::cubin, "", "12.1", "580"), JitFault::none);
  EXPECT_EQ(judged(Output::cubin, "99.0", "12.1", ""), JitFault::none);
  EXPECT_EQ(judged(Output::cubin, "13.0", "42.0", ""), JitFault::none);
}

TEST(JitTable, EveryPackageSearchesAndEveryVariableIsSpelledAsOne) {
  for (const JitPackage& package : jit_packages()) {
    EXPECT_FALSE(package.searches.empty()) << package.title;
    for (const JitSearch& search : package.searches) {
      ASSERT_FALSE(search.places.empty()) << package.title;
      for (const JitPlace& place : search.places) {
        EXPECT_EQ(uppercase(place.variable), place.variable); // a misspelled kind would pass for a list
        EXPECT_TRUE(!place.is_final || !place.variable.empty()) << place.pattern;
      }
    }
  }
}

TEST(JupyterKernel, VariablesExpandAsInPythonsTemplates) {
  const Environment server{{{"A", "1"}, {"B", "2"}}};
  const Environment kernel =
      kernel_environment({{"A", "x"}, {"C", "$A:${B}x:$Bx:$$A:${A:${NONE}:$"}}, server);
  EXPECT_EQ(kernel.get("C"), "1:2x:$Bx:$A:${A:${NONE}:$");
  EXPECT_EQ(kernel.get("B"), "2");
}

} // namespace
} // namespace cudaenv
