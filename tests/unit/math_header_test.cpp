#include "fit/math_header.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

TEST(MathHeader, MarksOnlyWhatThatGlibcDeclares) {
  const std::string cospi = "extern double cospi(double x)";
  const std::string rsqrtf = "extern float rsqrtf(float x)";
  const std::string others = "extern void sincospi(double x, double *s, double *c);\n"
                             "extern float sinpif(float x) noexcept(true);\n"
                             "float cospi(const float a);\n";
  const std::string header = cospi + ";\n" + rsqrtf + ";\n" + others;
  EXPECT_EQ(corrected_math_header(header, {2, 40}), header);
  const auto marked_from = [](const std::string& minor) {
    return "\n#if defined(__GLIBC_MINOR__) && __GLIBC_MINOR__ >= " + minor + "\n__THROW\n#endif\n;\n";
  };
  EXPECT_EQ(corrected_math_header(header, {2, 41}), cospi + marked_from("41") + rsqrtf + ";\n" + others);
  const std::string both = corrected_math_header(header, {2, 42});
  EXPECT_EQ(both, cospi + marked_from("41") + rsqrtf + marked_from("42") + others);
  EXPECT_EQ(corrected_math_header(both, {2, 42}), both);
}

} // namespace
} // namespace cudaenv
