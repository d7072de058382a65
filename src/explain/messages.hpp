// The messages that explain knows, and what each means: data/messages.tsv, message-names.tsv and
// meanings.tsv.
#pragma once

#include "diagnosis/finding.hpp"
#include "explain/pattern.hpp"

namespace cudaenv::explain {

/// What is looked at on this machine, besides doctor's findings, and what the fix is made of.
enum class Inquiry {
  none,
  library,       ///< {library} is looked for
  damaged,       ///< {library} is read
  nvcc,          ///< there must be a toolkit with a compiler
  header,        ///< {header} is looked for
  link,          ///< the library of -l{word} is looked for
  target,        ///< an nvcc must know sm_{number}
  named_toolkit, ///< CUDA {version} is wanted
  named_cudnn,   ///< cuDNN {version} is wanted
  ptx_ceiling,   ///< the newest PTX that the driver compiles is named
  nvcc_in_use,   ///< the nvcc in use is named
  program,       ///< the first of `about` must be on PATH
  memory,        ///< the GPUs' memory is listed
  gpu_count,     ///< the GPUs are counted
};

/// What several messages say, in their own words.
struct Meaning {
  std::string key;
  Cause cause = Cause::cause_unclear;
  Severity severity = Severity::error;

  /// What may be behind it, besides its own cause. A finding of doctor's or another message with one of these
  /// causes explains it.
  std::vector<Cause> possible_causes;
  bool follows_any = false; ///< it says no more than that something failed, so any other error explains it

  Strings about; ///< the start of the names that such a finding must concern; empty for any
  Inquiry inquiry = Inquiry::none;
  std::string summary; ///< may have the messages' placeholders
  Fix fix;             ///< where this machine suggests no better
};

struct Message {
  Pattern pattern;
  std::string meaning; ///< a key of `all_meanings`, or one that `meaning_of` turns into such a key
};

/// The more telling come first.
const std::vector<Meaning>& all_meanings();

/// Of several that start at one place, the first that matches counts.
const std::vector<Message>& all_messages();

/// What a message means with those values in it. Null if it is then none of ours, as for most missing
/// modules.
const Meaning* meaning_of(const Message& message, const Values& values);

} // namespace cudaenv::explain
