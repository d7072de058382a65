#include "verify/driver_causes.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using testing::HasSubstr;

/// CUDA 13.2 on driver 580, with a fitted compat library.
Evidence fitted_evidence() {
  Evidence evidence{.kernel_driver = Version::parse("580.95.05").value()};
  evidence.selection.toolkit.version = {13, 2};
  evidence.fitted_compat = {{.name = "lifts", .root = "/lifts"},
                            known_compat(Version::parse("595.45.04").value()).value()};
  return evidence;
}

TEST(DriverCauses, APreloadedLibcudaIsBlamedInPlaceOfTheDriver) {
  Evidence evidence = fitted_evidence();
  evidence.report.libraries = {{"libcuda.so.1", "/usr/lib/libcuda.so.580.95.05"}};
  const Stage stage = explain_old_driver(evidence, {.code = 222});
  EXPECT_THAT(stage.detail, HasSubstr("driver 580.95.05 is too old to compile PTX from CUDA 13.2"));
  EXPECT_THAT(stage.fix,
              HasSubstr("in place of the compat library lifts (595.45.04): look for it in LD_PRELOAD"));
}

TEST(DriverCauses, CompatOffIsTheCureOnlyForTheLibraryThatWasFitted) {
  Evidence evidence = fitted_evidence();
  evidence.loaded_compat = evidence.fitted_compat;
  EXPECT_THAT(explain_wrong_driver_file(evidence, {.code = 803}).fix, HasSubstr("'compat off'"));
  evidence.loaded_compat.value().component.root = "/preloaded";
  EXPECT_THAT(explain_wrong_driver_file(evidence, {.code = 803}).fix, HasSubstr("take its folder out"));
}

} // namespace
} // namespace cudaenv
