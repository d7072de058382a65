#include "protocol/probe_plan.hpp"

#include "util/json.hpp"

namespace cudaenv {
namespace {

Strings texts_of(const Json& array) {
  Strings texts;
  for (const Json& item : array.items()) {
    texts.push_back(item.text());
  }
  return texts;
}

} // namespace

Strings ProbePlan::libraries() const {
  Strings names{runtime, nvrtc, cudnn, cublas};
  names.insert(names.end(), others.begin(), others.end());
  std::erase(names, "");
  return names;
}

std::string encode_plan(const ProbePlan& plan) {
  Strings targets;
  for (const Version& target : plan.targets) {
    targets.push_back(target.text());
  }
  return Json{Json::Object{{"driver", plan.driver},
                           {"runtime", plan.runtime},
                           {"nvrtc", plan.nvrtc},
                           {"cudnn", plan.cudnn},
                           {"cublas", plan.cublas},
                           {"others", plan.others},
                           {"optional", plan.optional},
                           {"targets", targets},
                           {"device", plan.device},
                           {"convolve", plan.convolve},
                           {"multiply", plan.multiply},
                           {"bench", plan.bench},
                           {"skip_busy_gpu", plan.skip_busy_gpu},
                           {"busy", plan.busy}}}
      .dump();
}

std::optional<ProbePlan> parse_plan(std::string_view text) {
  const Json json = Json::parse(text).value_or(Json{});
  ProbePlan plan{.driver = json["driver"].text(),
                 .runtime = json["runtime"].text(),
                 .nvrtc = json["nvrtc"].text(),
                 .cudnn = json["cudnn"].text(),
                 .cublas = json["cublas"].text(),
                 .others = texts_of(json["others"]),
                 .optional = texts_of(json["optional"]),
                 .device = static_cast<int>(json["device"].integer()),
                 .convolve = json["convolve"].is_true(),
                 .multiply = json["multiply"].is_true(),
                 .bench = json["bench"].is_true(),
                 .skip_busy_gpu = json["skip_busy_gpu"].is_true(),
                 .busy = texts_of(json["busy"])};
  for (const std::string& target : texts_of(json["targets"])) {
    plan.targets.push_back(Version::parse(target).value_or(Version{}));
  }
  return plan.runtime.empty() ? std::nullopt : std::optional{plan};
}

} // namespace cudaenv
