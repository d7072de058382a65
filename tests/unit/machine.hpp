// A machine in a temporary folder, with empty files in the shapes of toolkits and components.
#pragma once

#include "registry/registration.hpp"
#include "select/pin.hpp"
#include "select/resolve.hpp"
#include "util/write.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

namespace cudaenv {

class Machine : public testing::Test {
protected:
  void SetUp() override {
    std::string name = *real_path(testing::TempDir()) / "cudaenv-test-XXXXXX";
    ASSERT_NE(::mkdtemp(name.data()), nullptr);
    top = name;
    host = {.sysroot = top / "sys"};
    store = {.root = top / "root"};
  }
  void TearDown() override { std::filesystem::remove_all(top); }

  /// Paths are relative to the machine's folder.
  void put(const Path& file, std::string_view text = "") const {
    make_folders((top / file).parent_path());
    write_file(top / file, text, Durability::disposable);
  }

  void put_library(const Path& folder, const std::string& stem, const Version& version) const {
    const std::string file = fmt::format("{}.so.{}", stem, version.text());
    put(folder / file);
    write_link(top / folder / fmt::format("{}.so.{}", stem, version.major()), file);
    write_link(top / folder / (stem + ".so"), file);
  }

  void put_runtime(const Path& root, std::string_view build) const {
    put_library(root / "lib64", "libcudart", *Version::parse(build));
    put(root / "include/cuda_runtime.h");
  }

  void put_toolkit(const Path& root, std::string_view build) const {
    put_runtime(root, build);
    put(root / "bin/nvcc");
    put(root / "bin/nvcc.profile", "TOP = $(_HERE_)/..\n");
  }

  /// `cuda` is empty for a cuDNN that does not say what it was built for.
  void put_cudnn(const Path& root, std::string_view release, std::string_view cuda) const {
    const Version version = *Version::parse(release);
    put_library(root / "lib64", "libcudnn", version);
    put(root / "include" / (version.major() >= 8 ? "cudnn_version.h" : "cudnn.h"),
        fmt::format("#define CUDNN_MAJOR {}\n#define CUDNN_MINOR {}\n#define CUDNN_PATCHLEVEL {}\n",
                    version.major(), version.minor(), version.part(2)));
    if (version.major() >= 8) {
      put(root / "include/cudnn.h");
    }
    put(root / "built-for-cuda", cuda);
  }

  /// Registers every folder at the top.
  void register_all() const {
    for (const std::string& name : list_names(top)) {
      if (name != "root") {
        add_folder(host, store, top / name, std::nullopt);
      }
    }
  }

  Selection select(std::string_view pin) const {
    return resolve_among(host, visible_registry(store), parse_pin(pin, "the pin").request);
  }

  Path top;
  Host host;
  Store store;
};

} // namespace cudaenv
