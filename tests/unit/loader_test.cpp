// The model of the loader against the real one, in seeded random worlds.
#include "doctor/loader.hpp"

#include "util/process.hpp"
#include "util/write.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace cudaenv::doctor {
namespace {

constexpr int k_worlds = 600;
constexpr int k_variants = 8;
constexpr int k_programs = 12;
const Strings k_names{"liba.so.1", "libb.so.1", "libc1.so.1", "libd.so.1", "libe.so.1"};
const Strings k_folders{"p", "q", "r", "s"};

// Each library can dlopen, so that its own search path is tried. The program opens its first argument, has
// that library open the second, and lists what is loaded.
constexpr std::string_view k_opener = R"(#include <dlfcn.h>
void *open_here(const char *name) { void *volatile handle = dlopen(name, RTLD_LAZY); return handle; })";
constexpr std::string_view k_main = R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
static int show(struct dl_phdr_info *info, size_t size, void *data) { return puts(info->dlpi_name) < 0; }
int main(int count, char **names) {
  void *first = dlopen(names[1], RTLD_LAZY);
  if (!first || !((void *(*)(const char *))dlsym(first, "open_here"))(names[2])) return fputs(dlerror(), stderr), 1;
  return dl_iterate_phdr(show, 0);
})";

class RealLoader : public testing::Test {
protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "loader-XXXXXX";
    m_root = *real_path(::mkdtemp(pattern.data()));
  }
  void TearDown() override { std::filesystem::remove_all(m_root); }

  bool chance(unsigned percent) { return m_random() % 100 < percent; }
  const std::string& any(const Strings& from) { return from[m_random() % from.size()]; }
  Path pooled(const std::string& name, std::size_t variant) {
    return m_root / "pool" / fmt::format("{}-{}", name, variant);
  }

  static void compile(Strings arguments) {
    arguments.insert(arguments.begin(), "cc");
    const Outcome outcome = run({arguments, Environment::of_this_process()});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
  }

  std::string search_path() {
    const Strings forms{
        "$ORIGIN/../{}", "${{ORIGIN}}/../{}/", (m_root / "world/{}").string(), "../{}", "$ORIGIN", "",
        "/absent"};
    Strings entries{"/absent"};
    do {
      entries.insert(entries.begin(), fmt::format(fmt::runtime(any(forms)), any(k_folders)));
    } while (chance(50));
    return join(entries, ":");
  }

  /// Adds some of the libraries from `first` on, and an RPATH, a RUNPATH or neither.
  void link(Strings arguments, std::size_t first) {
    arguments.emplace_back("-Wl,--no-as-needed,--allow-shlib-undefined");
    for (std::size_t i = first; i < k_names.size(); ++i) {
      if (chance(30)) {
        arguments.push_back(pooled(k_names[i], 0));
      }
    }
    if (chance(70)) {
      arguments.push_back(
          fmt::format("-Wl,--{}-new-dtags,-rpath,{}", chance(50) ? "enable" : "disable", search_path()));
    }
    arguments.emplace_back("-ldl");
    compile(arguments);
  }

  void build_pool() {
    make_folders(m_root / "pool");
    for (const auto& [name, source] : {std::pair{"opener", k_opener}, {"main", k_main}}) {
      write_file(m_root / name, source, Durability::disposable);
      compile({"-fPIC", "-c", "-x", "c", m_root / name, "-o", pooled(name, 0)});
    }
    for (std::size_t i = k_names.size(); i-- > 0;) {
      for (int variant = 0; variant < k_variants; ++variant) {
        link({"-shared", "-Wl,-soname," + k_names[i], pooled("opener", 0), "-o", pooled(k_names[i], variant)},
             i + 1);
      }
    }
    for (int variant = 0; variant < k_programs; ++variant) {
      link({pooled("main", 0), "-o", pooled("program", variant)}, 0);
    }
  }

  void place_library(const Path& file) {
    const Path sound = pooled(file.filename(), m_random() % k_variants);
    if (chance(8)) { // into another folder, which must not change $ORIGIN
      std::filesystem::create_symlink(Path{".."} / any(k_folders) / "deep" / file.filename(), file);
      return;
    }
    if (chance(86)) {
      std::filesystem::create_hard_link(sound, file);
      return;
    }
    std::string bytes = read_head(sound, k_mib);
    if (chance(20)) {
      bytes = chance(50) ? "" : std::string(k_kib, 'x');
    } else if (chance(60)) {
      bytes[4] = 1; // ELFCLASS32
    } else {
      bytes[18] = 21; // EM_PPC64
    }
    write_file(file, bytes, Durability::disposable);
  }

  Host make_world() {
    const Path world = m_root / "world";
    std::filesystem::remove_all(world);
    for (const std::string& folder : k_folders) {
      make_folders(world / folder / "deep");
      for (const std::string& name : k_names) {
        std::filesystem::create_hard_link(pooled(name, m_random() % k_variants),
                                          world / folder / "deep" / name);
        if (chance(75)) {
          place_library(world / folder / name);
        }
      }
    }
    std::filesystem::create_hard_link(pooled("program", m_random() % k_programs), world / "p/program");
    std::filesystem::create_symlink("../../p/program", world / "q/deep/program");
    Host host{.cwd = world / any(k_folders)};
    if (chance(85)) {
      host.environment.set("LD_LIBRARY_PATH", replace_all(search_path(), ":", chance(10) ? ";" : ":"));
    }
    if (chance(20)) {
      host.environment.set("LD_PRELOAD",
                           chance(50) ? any(k_names) : (world / any(k_folders) / any(k_names)).string());
    }
    return host;
  }

  Path m_root;
  std::mt19937 m_random{20261225};
};

TEST_F(RealLoader, AgreesWithTheModelInRandomWorlds) {
  ASSERT_NO_FATAL_FAILURE(build_pool());
  std::map<Via, int> wins;
  int failures = 0;
  for (int world = 0; world < k_worlds; ++world) {
    const Host host = make_world();
    const Strings command{m_root / (chance(50) ? "world/p/program" : "world/q/deep/program"), any(k_names),
                          any(k_names)};
    SCOPED_TRACE(fmt::format("world {}", world));
    const Outcome real = run({.arguments = command, .environment = host.environment, .before_exec = [&] {
                                std::filesystem::current_path(host.cwd);
                              }});

    Loader model{host, read_loader_cache(host)};
    model.start(command[0]);
    model.open(command[2], model.open(command[1]));
    const auto failure = std::ranges::find(model.lookups(), nullptr, &Lookup::found);
    ASSERT_EQ(real.status != 0, failure != model.lookups().end()) << real.errors;
    if (real.status != 0) {
      ASSERT_THAT(real.errors, testing::HasSubstr(failure->name + ": "));
      ++failures;
      continue;
    }
    Paths expected;
    for (const std::string& line : split(real.output, '\n')) {
      if (contains(k_names, Path{line}.filename().native()) || contains_text(line, "/libc.so")) {
        expected.push_back(*real_path(host.cwd / line));
      }
    }
    Paths modelled;
    for (const Library& library : model.libraries()) {
      if (contains(k_names, library.linkage.soname) || library.name.starts_with("libc.so")) {
        modelled.push_back(library.real);
        ++wins[library.place.via];
      }
    }
    ASSERT_EQ(modelled, expected);
  }
  // The worlds must reach every rule, or their agreement shows little.
  EXPECT_GT(failures, k_worlds / 10);
  for (const Via via : {Via::preload, Via::rpath, Via::library_path, Via::runpath, Via::cache}) {
    EXPECT_GT(wins[via], 5) << static_cast<int>(via);
  }
}

TEST(LoaderCache, ReadsWhatLdconfigLists) {
  const Outcome listing = run({{"/sbin/ldconfig", "-p"}, {}});
  const std::vector<CachedLibrary> cache = read_loader_cache(Host{});
  ASSERT_FALSE(cache.empty());
  std::size_t at = 0;
  for (const CachedLibrary& library : cache) {
    at = listing.output.find("\t" + library.name + " (", at);
    at = listing.output.find(" => " + library.path.string() + "\n", at);
    ASSERT_NE(at, std::string::npos) << library.name;
  }
}

} // namespace
} // namespace cudaenv::doctor
