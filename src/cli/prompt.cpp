#include "cli/answer.hpp"
#include "cli/commands.hpp"
#include "hook/settle.hpp"

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  return print_answer(call, "prompt", settle(call.host).environment.get(k_prompt_variable));
}

} // namespace

Command prompt_command() {
  return {"prompt", "Print the prompt text for this folder, or nothing", {json_option()}, run};
}

} // namespace cudaenv
