#include "select/pin.hpp"

#include "catalog/kinds.hpp"
#include "util/error.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string error_of(const std::string& text) {
  try {
    parse_pin(text, "pin");
  } catch (const Error& error) {
    return error.hint().empty() ? "no hint" : error.what();
  }
  return "no error";
}

Choices choices(const char* cuda, const char* cudnn = nullptr, std::optional<Libs> libs = {}) {
  Choices chosen{.cuda = Spec::parse(cuda), .libs = libs};
  if (cudnn != nullptr) {
    chosen.components[cudnn_kind()] = *Spec::parse(cudnn);
  }
  return chosen;
}

TEST(Pin, ReadsWhatPeopleType) {
  for (const char* text :
       {"11.2\ncudnn 8.1\n", "11.2\r\ncudnn 8.1\r\n", "11.2\rcudnn 8.1\r", "\357\273\27711.2\ncudnn 8.1",
        "\n# why\n  11.2  # old TF\n\n\tcudnn\t8.1#too\n", "CUDA 11.2\nCuDNN 8.1", "cuda=11.2\ncudnn = 8.1",
        "cuda: '11.2'\ncudnn:\"8.1\"", "\"11.2\"\n'cudnn' = 8.1", "cudnn v8.1\nv11.2", "cuda-11.2\ncudnn8.1",
        "cu112\ncudnn-8.1", "cuda==11.2\ncudnn==8.1", "11.2\n11.2\ncudnn 8.1"}) {
    const Pin pin = parse_pin(text, "pin");
    EXPECT_EQ(pin.request.cuda.shown(), "11.2") << text;
    EXPECT_EQ(pin.request.components.at(cudnn_kind()).shown(), "8.1") << text;
    EXPECT_THAT(pin.warnings, IsEmpty()) << text;
  }
}

TEST(Pin, ReadsEveryKey) {
  const Request request =
      parse_pin("mine\ncudnn none\nlibs OFF\npreset tensorflow-tuned\n"
                "env TF_CPP_MIN_LOG_LEVEL=1\nenv TF_CPP_MIN_LOG_LEVEL = 2\nenv CUDAARCHS=\"75;80-real\"\n",
                "pin")
          .request;
  EXPECT_EQ(request.cuda.text, "mine");
  EXPECT_EQ(request.components.at(cudnn_kind()).kind, Spec::Kind::none);
  EXPECT_EQ(request.libs, Libs::off);
  EXPECT_THAT(request.presets, ElementsAre("tensorflow-tuned"));
  EXPECT_THAT(request.tuning,
              ElementsAre(Variable{"TF_CPP_MIN_LOG_LEVEL", "2"}, Variable{"CUDAARCHS", "75;80-real"}));
}

TEST(Pin, WarnsOfWhatItDoesNotKnowAndSetsNoneOfIt) {
  const Pin pin = parse_pin("11.2\ncufuture 2.18\npreset future\nenv LD_PRELOAD=/tmp/x.so\n", "pin");
  EXPECT_THAT(pin.warnings, ElementsAre(HasSubstr("pin:2: ignoring the unknown key 'cufuture'"),
                                        HasSubstr("pin:3: ignoring the unknown preset"),
                                        HasSubstr("pin:4: ignoring LD_PRELOAD")));
  EXPECT_THAT(pin.request.tuning, IsEmpty());
  EXPECT_THAT(pin.request.presets, IsEmpty());
}

TEST(Pin, GivesFileLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "pin:1: there is no CUDA version"},
           {"cudnn 8.1\n", "pin:1: there is no CUDA version"},
           {"11.2\n12.4\n", "pin:2: cuda is given twice"},
           {"11.2 cudnn 8.1\n", "pin:1: '11.2 cudnn 8.1' is not a version"},
           {"11,2\n", "pin:1: '11,2' is not a version"},
           {"12.4\302\240\n", "U+00A0 (a no-break space)"},
           {"12.4\ncudnn\302\2409\n", "pin:2: 'cudnn\302\2409' has an invisible character"},
           {"\342\200\21312.4\n", "invisible character, U+200B"},
           {"12\342\200\2234\n", "U+2013, which is not ASCII"},
           {">=12.1\n", "is a range"},
           {"cuda>=12.1\n", "is a range"},
           {"12.4\ncudnn ~=9.1\n", "pin:2: '~=9.1' is a range"},
           {"12.*\n", "has a wildcard"},
           {"#\nCUDA_VERSION=12.4\n",
            "pin:2: there is no CUDA version, because 'CUDA_VERSION=12.4' has the unknown key"},
           {"cudatoolkit=12.4\n", "the unknown key 'cudatoolkit'"},
           {"version = \"12.4\"\n", "the unknown key 'version'"},
           {"#\n../x\n", "pin:2: '../x' is not a version"},
           {"11.2\ncudnn\n", "pin:2: 'cudnn' has no value"},
           {"11.2\nlibs maybe\n", "pin:2: 'maybe' is not a value for libs"},
           {"11.2\nenv CUDAARCHS\n", "pin:2: 'CUDAARCHS' has no '='"},
           {"11.2\nenv CUDAARCHS=80;rm x\n", "pin:2: '80;rm x' is not a plain value"},
           {"11.2\nenv CUDA_VISIBLE_DEVICES=$(x)\n", "is not a plain value"},
           {"11.2\nenv NCCL_DEBUG=/etc/passwd\n", "is not a plain value"},
           {"\377\3761\0001\000"s, "pin:1: it has NUL bytes, as UTF-16 does"},
           {"\033]0;x\a\n", "'\\x1b]0;x\\x07' is not"}}) {
    EXPECT_THAT(error_of(text), HasSubstr(cause));
  }
}

TEST(Pin, AnEditKeepsEverythingElse) {
  EXPECT_EQ(edit_pin("", choices("12.4")), "12.4\n");
  EXPECT_EQ(edit_pin("# why\r\nCUDA = \"11.2\" # old\r\nfuture x", choices("12.4", "9")),
            "# why\r\nCUDA = \"12.4\" # old\r\nfuture x\r\ncudnn 9\r\n");
  EXPECT_EQ(edit_pin("cudnn8.1 # x\n'11.2'\nlibs\n", choices("12.4", "none", Libs::off)),
            "cudnn none # x\n12.4\nlibs off\n");
  EXPECT_EQ(edit_pin("11.2\n", choices("libs")), "cuda libs\n");
  EXPECT_EQ(edit_pin("cuda 11.2\nv11.2 # again\n", choices("12.4")), "cuda 12.4\n12.4 # again\n");
}

} // namespace
} // namespace cudaenv
