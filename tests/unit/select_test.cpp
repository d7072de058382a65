#include "machine.hpp"
#include "util/error.hpp"

namespace cudaenv {
namespace {

using testing::HasSubstr;

/// A pin, and the names that it selects or a part of its error.
using Cases = std::vector<std::pair<const char*, const char*>>;

class Selecting : public Machine {
protected:
  void expect_names(const Cases& cases) const {
    for (const auto& [pin, names] : cases) {
      const Selection selection = select(pin);
      std::string selected = selection.toolkit.name;
      for (const auto& [kind, component] : selection.components) {
        selected += ' ' + component.name;
      }
      EXPECT_EQ(selected, names) << pin;
    }
  }

  void expect_errors(const Cases& cases) const {
    for (const auto& [pin, words] : cases) {
      try {
        ADD_FAILURE() << pin << " selects " << describe(select(pin));
      } catch (const Error& error) {
        EXPECT_THAT(fmt::format("{} / {}", error.what(), error.hint()), HasSubstr(words));
      }
    }
  }
};

TEST_F(Selecting, AWholeToolkitGoesBeforeAPartialOneOfItsVersionUnlessThatIsNamed) {
  put_toolkit("a", "12.4.127");
  put_toolkit("b", "12.4.127");
  for (const char* name :
       {"cublas.so.12", "cufft.so.11", "curand.so.10", "cusolver.so.11", "cusparse.so.12", "nvrtc.so.12"}) {
    put(std::string{"b/lib64/lib"} + name);
  }
  register_all();
  EXPECT_EQ(select("12.4").toolkit.root, top / "b");
  EXPECT_EQ(select("12.4.1").toolkit.root, top / "a"); // which is the first one's name
}

TEST_F(Selecting, AnExactNameWinsThenACompilerThenTheNewest) {
  put_toolkit("a", "11.2.152");
  put_toolkit("b", "11.8.89");
  put_toolkit("c", "12.4.99");
  put_toolkit("d", "12.4.127");
  put_runtime("e", "12.6.77");
  register_all();
  expect_names({{"11", "11.8.0"},
                {"11.2", "11.2.2"},
                {"11.2.152", "11.2.2"},
                {"cu118", "11.8.0"},
                {"12.4", "12.4.1"},
                {"12.4.0", "12.4.0"},
                {"12.4.131", "12.4.1"},
                {"12", "12.4.1"},
                {"latest", "12.4.1"},
                {"12.6", "12.6-runfile"},
                {"12.6-runfile", "12.6-runfile"}});
  expect_errors({{"11.20", "CUDA 11.20 is not installed (requested by the pin); installed: 12.4.1, "},
                 {"10", "run 'cudaenv install 10'"},
                 {"mine", "a name from 'cudaenv list'"}});
}

TEST_F(Selecting, AToolkitThatIsAbsentHereIsPassedOverOrNamed) {
  put_toolkit("a", "12.4.99");
  put_toolkit("b", "12.4.127");
  register_all();
  std::filesystem::remove_all(top / "b");
  expect_names({{"12.4", "12.4.0"}});
  expect_errors({{"12.4.1", "/b, but is not there on this host"}});
}

TEST_F(Selecting, AnUnnamedCudnnIsTheBundledOneElseTheNewestThatIsKnownToSuit) {
  put_toolkit("a", "10.1.243");
  put_toolkit("b", "10.2.89");
  put_toolkit("c", "11.2.152");
  put_toolkit("d", "11.8.89");
  put_toolkit("e", "12.4.127");
  put_cudnn("c", "8.1.0", "");
  put_cudnn("f", "7.6.5", "10.2");
  put_cudnn("g", "8.6.0", "11");
  put_cudnn("h", "8.9.7", "11");
  put_cudnn("i", "9.1.0", "");
  register_all();
  expect_names({{"10.1", "10.1.243"},
                {"10.2", "10.2.89 cudnn-7.6.5-cuda10.2"},
                {"11.2", "11.2.2 cudnn-8.1.0-unknown"},
                {"11.8", "11.8.0 cudnn-8.9.7-cuda11"},
                {"12.4", "12.4.1"},
                {"11.2\ncudnn none", "11.2.2"}});
}

TEST_F(Selecting, ANamedCudnnMustSuitOrBeOfUnknownBuild) {
  put_toolkit("a", "11.8.89");
  put_toolkit("b", "12.4.127");
  put_cudnn("c", "8.6.0", "11");
  put_cudnn("d", "8.9.7", "11");
  put_cudnn("e", "8.9.7", "12");
  put_cudnn("f", "9.1.0", "");
  register_all();
  expect_names({{"11.8\ncudnn 8", "11.8.0 cudnn-8.9.7-cuda11"},
                {"11.8\ncudnn 8.6", "11.8.0 cudnn-8.6.0-cuda11"},
                {"12.4\ncudnn 8", "12.4.1 cudnn-8.9.7-cuda12"},
                {"12.4\ncudnn latest", "12.4.1 cudnn-8.9.7-cuda12"},
                {"12.4\ncudnn 9", "12.4.1 cudnn-9.1.0-unknown"},
                {"11.8\ncudnn cudnn-8.6.0-cuda11", "11.8.0 cudnn-8.6.0-cuda11"}});
  expect_errors({{"12.4\ncudnn 8.6", "cuDNN 8.6.0 is built for CUDA 11, not 12.4"},
                 {"12.4\ncudnn 8.6", "installed for CUDA 12.4: 9.1.0, 8.9.7"},
                 {"12.4\ncudnn 7", "cuDNN 7 is not installed"},
                 {"12.4\ncudnn 7", "run 'cudaenv install 12.4 --cudnn 7'"},
                 {"12.4\ncudnn mine", "'cudaenv list' shows the names"}});
}

} // namespace
} // namespace cudaenv
