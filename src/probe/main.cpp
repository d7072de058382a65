// cudaenv-probe: the only program of cudaenv that opens the driver or a CUDA library.
#include "probe/journal.hpp"
#include "probe/nvml.hpp"
#include "probe/session.hpp"
#include "util/terminal.hpp"

#include <unistd.h>

namespace cudaenv {
namespace {

Exit probe(const Strings& arguments) {
  const bool paired = arguments.size() == 2;
  if (paired && arguments[0] == "gpus") {
    open_journal();
    note("driver", to_json(ask_nvml(Library::open(arguments[1]))));
  } else if (paired && arguments[0] == "mig") {
    open_journal();
    const std::vector<unsigned> numbers = find_empty_mig_gpus(Library::open(arguments[1]));
    note("empty", Json::Array{numbers.begin(), numbers.end()});
  } else if (paired && arguments[0] == "start") {
    open_journal();
    attempt({Step::Kind::driver}, [&] {
      const Library driver = Library::open(arguments[1]);
      note_new_libraries(); // cuInit may never return
      driver.call(nvidia::cuInit, 0U);
      return "";
    });
  } else if (const auto plan = paired && arguments[0] == "run" ? parse_plan(arguments[1]) : std::nullopt) {
    open_journal();
    carry_out(*plan);
  } else {
    throw Error{"cudaenv-probe is for cudaenv's own use", Hint{"run 'cudaenv verify'"}, ErrorKind::usage};
  }
  return Exit::done;
}

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
  const int status = cudaenv::run_main([&] { return cudaenv::probe({argv + 1, argv + argc}); });
  // The libraries' exit handlers only take time: the kernel frees all that they would.
  ::_exit(status);
}
