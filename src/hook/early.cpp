// `cudaenv hook` runs at every switch, so it starts before main: the static objects of CLI11 and of the
// streams that it brings would add a tenth to its time. Nothing that it calls may rely on a static object at
// namespace scope that needs constructing.
#include "hook/hook.hpp"
#include "util/terminal.hpp"

#include <cstdlib>

namespace cudaenv {
namespace {

/// glibc passes constructors the arguments of main. This one is early because its file is linked first: with
/// a priority it would run before a static program can throw.
[[gnu::constructor]] void run_hook_early(int count, char** words) {
  if (count == 4 && std::string_view{words[1]} == "hook") {
    std::quick_exit(run_main([&] { return run_hook(Host::current(), words[2], words[3]); }));
  }
}

} // namespace
} // namespace cudaenv
