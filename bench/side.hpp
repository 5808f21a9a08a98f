// What the native sides of a comparison have in common. Side.java and python_peer.py match it.
#ifndef ORTBIND_BENCH_SIDE_HPP
#define ORTBIND_BENCH_SIDE_HPP

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

using Shape = std::vector<std::int64_t>;

/// The key=value arguments that describe the work.
struct Settings {
  std::map<std::string, std::string> values;

  [[nodiscard]] const std::string& text(const std::string& key) const { return values.at(key); }

  [[nodiscard]] int number(const std::string& key) const { return std::stoi(text(key)); }

  [[nodiscard]] std::vector<std::string> list(const std::string& key) const {
    std::vector<std::string> items;
    std::istringstream stream(text(key));
    for (std::string item; std::getline(stream, item, ',');) {
      items.push_back(item);
    }
    return items;
  }

  [[nodiscard]] Shape shape(const std::string& key) const {
    Shape extents;
    for (const std::string& item : list(key)) {
      extents.push_back(std::stoll(item));
    }
    return extents;
  }
};

/// One way of doing some work, for one thread.
class Side {
 public:
  virtual ~Side() = default;

  /// The operation that is timed.
  virtual void step() = 0;

  /// What the steps have computed, to be compared with the other sides.
  virtual std::vector<float> result() = 0;
};

using Sides = std::map<std::string, std::function<std::unique_ptr<Side>(const Settings&)>>;

Sides floor_sides();
Sides cpp_api_sides();
std::unique_ptr<Side> make_batch_limit(const Settings& settings);
std::unique_ptr<Side> make_generation_limit(const Settings& settings);

template <class T>
std::unique_ptr<Side> make(const Settings& settings) {
  return std::make_unique<T>(settings);
}

inline std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

/// The values of a model's float input of that index.
inline std::vector<float> floats(std::size_t count, std::size_t input = 0) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>((7 * i + input) % 251) / 4 - 31;
  }
  return values;
}

/// Serves requests of 1 to `longest` floats in turn, so that no two in a row have one shape.
class RequestSide : public Side {
 public:
  explicit RequestSide(const Settings& settings) {
    for (int length = 1; length <= settings.number("longest"); ++length) {
      requests_.push_back(floats(length));
    }
  }

  void step() final {
    next_ = next_ + 1 == requests_.size() ? 0 : next_ + 1;
    answer_ = serve(requests_[next_]);
  }

  std::vector<float> result() final {
    std::vector<float> all;
    for (const std::vector<float>& request : requests_) {
      const std::vector<float> answer = serve(request);
      all.insert(all.end(), answer.begin(), answer.end());
    }
    return all;
  }

 private:
  virtual std::vector<float> serve(const std::vector<float>& request) = 0;

  std::vector<std::vector<float>> requests_;
  std::vector<float> answer_;
  std::size_t next_ = 0;
};

}  // namespace bench

#endif  // ORTBIND_BENCH_SIDE_HPP
