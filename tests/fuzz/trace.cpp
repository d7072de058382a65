// The build takes the source of each header that is named here.
#include "doctor/libraries.hpp"
#include "doctor/trace/failures.hpp"
#include "doctor/trace/log.hpp"
#include "fuzz.hpp"

namespace cudaenv {

void check(std::string_view text) {
  doctor::TraceParser whole;
  whole.feed(text);
  doctor::TraceParser halves;
  halves.feed(text.substr(0, text.size() / 2));
  halves.feed(text.substr(text.size() / 2));
  require(whole.processes() == halves.processes(), "it does not matter where the log is cut into pieces");
  for (const doctor::TracedProcess& process : whole.processes()) {
    for (const doctor::TracedLoad& load : process.loads) {
      require(!load.requests.empty(), "a load has a request");
    }
    for (const bool failed : {false, true}) {
      for (const doctor::TracedFailure& failure : failures_that_matter(process, {failed})) {
        require(!failure.load->succeeded, "a load that succeeded is no failure");
        require(failed || failure.weight == doctor::Weight::degraded,
                "nothing is fatal in a run that succeeded");
      }
    }
    never_found(process);
  }
}

} // namespace cudaenv
