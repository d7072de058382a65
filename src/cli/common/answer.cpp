#include "cli/common/answer.hpp"

#include "util/json.hpp"
#include "util/terminal.hpp"

namespace cudaenv {

Exit print_answer(const Invocation& call, const std::string& field, const std::string& value) {
  if (call.arguments.has("--json")) {
    print_json({{field, value}});
  } else if (!value.empty()) {
    print_line(is_terminal(Stream::results) ? printable(value) : value);
  }
  return Exit::done;
}

} // namespace cudaenv
