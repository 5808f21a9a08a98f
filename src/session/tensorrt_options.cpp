#include "session/tensorrt_options.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "runtime/error.hpp"
#include "runtime/platform.hpp"
#include "runtime/warning.hpp"

namespace ortbind::core {
namespace {

using Extents = std::vector<int64_t>;

constexpr std::array kProfileOptions = {"trt_profile_min_shapes", "trt_profile_opt_shapes",
                                        "trt_profile_max_shapes"};

std::vector<std::string_view> split_at(char separator, std::string_view whole) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= whole.size();) {
    const size_t end = std::min(whole.find(separator, start), whole.size());
    parts.push_back(whole.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

/// The smallest, the usual and the largest shape. ORT only logs a profile that it cannot read, and
/// goes on without any, so every mistake is refused here.
std::vector<Extents> parse_profile(const std::string& input, const std::string& value) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) {
      fail(Code::kInvalidArgument, "option 'shape_profile.", input, "' ", what, ", got '", value,
           "'");
    }
  };
  constexpr std::string_view kForm =
      "takes the smallest, the usual and the largest shape, as in 1x3,8x3,32x3";
  require(!input.empty() && input.find_first_of(":,") == std::string::npos,
          "needs a name with no colon or comma, which ONNX Runtime cannot pass to TensorRT");
  std::string compact = value;
  std::erase(compact, ' ');
  std::vector<Extents> shapes;
  for (const std::string_view shape : split_at(',', compact)) {
    Extents& extents = shapes.emplace_back();
    for (const std::string_view digits : split_at('x', shape)) {
      const int64_t extent = parse_integer(digits).value_or(-1);
      require(extent >= 0 && extent <= std::numeric_limits<int32_t>::max(), kForm);
      extents.push_back(extent);
    }
  }
  require(shapes.size() == kProfileOptions.size(), kForm);
  for (size_t i = 1; i < shapes.size(); ++i) {
    require(shapes[i].size() == shapes[0].size(), "needs three shapes of one rank");
    require(std::ranges::equal(shapes[i - 1], shapes[i], std::less_equal()),
            "needs its shapes in rising order, in every dimension");
  }
  return shapes;
}

void add_profiles(const Options& options, Pairs& pairs) {
  std::array<std::vector<std::string>, kProfileOptions.size()> lists;
  for (const auto& [input, value] : options.with_prefix("shape_profile.")) {
    const std::vector<Extents> shapes = parse_profile(input, value);
    for (size_t i = 0; i < lists.size(); ++i) {
      lists[i].push_back(text(input, ":", join(shapes[i], "x")));
    }
  }
  for (size_t i = 0; i < lists.size() && !lists[i].empty(); ++i) {
    pairs.emplace_back(kProfileOptions[i], join(lists[i], ","));
  }
}

void add_cache(const Options& options, std::string_view key, Pairs& pairs) {
  const auto folder = options.string(key);
  if (!folder) {
    return;
  }
  if (folder->empty() || (!is_directory(*folder) && open_file(*folder))) {
    fail(Code::kInvalidArgument, "option '", key, "' takes a folder, got '", *folder, "'");
  }
  pairs.emplace_back(text("trt_", key, "_enable"), "1");
  pairs.emplace_back(text("trt_", key, "_path"), *folder);
}

}  // namespace

Pairs tensorrt_options(const Options& options) {
  Pairs pairs;
  add_cache(options, "engine_cache", pairs);
  add_cache(options, "timing_cache", pairs);
  add_profiles(options, pairs);
  return pairs;
}

void warn_without_engine_cache(const Pairs& provider_options) {
  const std::string enabled =
      lowered(Options(provider_options).string("trt_engine_cache_enable").value_or("0"));
  if (enabled != "1" && enabled != "true") {
    warn_once(
        "a tensorrt session has no engine cache, so TensorRT builds its engine anew each time, "
        "which can take minutes. Name a folder for it with engine_cache (engineCache)");
  }
}

}  // namespace ortbind::core
