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
  EXPECT_EQ(corrected_math_header(header, {2, 41}), cospi + " __THROW;\n" + rsqrtf + ";\n" + others);
  const std::string both = corrected_math_header(header, {2, 42});
  EXPECT_EQ(both, cospi + " __THROW;\n" + rsqrtf + " __THROW;\n" + others);
  EXPECT_EQ(corrected_math_header(both, {2, 42}), both);
}

} // namespace
} // namespace cudaenv
