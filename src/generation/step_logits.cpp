#include "generation/step_logits.hpp"

#include <cmath>

#include "tensor/host_array.hpp"

namespace ortbind::core {
namespace {

/// Past this, finding the largest on the device costs more than copying the row.
constexpr int64_t kMostDeviceCandidates = 1024;

}  // namespace

bool StepLogits::takes_candidates(const Sampler& sampler) const {
  const auto needed = sampler.candidates_needed();
  return !logits_->memory().on_host() && needed && *needed <= kMostDeviceCandidates;
}

bool StepLogits::is_readable_in_place() const {
  return logits_->memory().on_host() && logits_->type() == ElementType::kFloat32;
}

int64_t StepLogits::start_of(size_t row) const {
  return ((static_cast<int64_t>(row) + 1) * stride_) - width_;
}

void StepLogits::fetch(TensorPtr logits, int64_t rows, int64_t tokens,
                       std::span<Sampler* const> samplers, const CopyContext& context) {
  logits_ = std::move(logits);
  width_ = logits_->shape().empty() ? 0 : ShapeView(logits_->shape()).back();
  stride_ = logits_->count() / rows;
  // A run has one row or one token, so the order of those two axes makes no difference.
  if (width_ == 0 || (logits_->count() != rows * width_ && stride_ != tokens * width_)) {
    fail(Code::kShapeMismatch, "the logits came out as ", logits_->description(), " for ", rows,
         " rows of ", tokens, " tokens");
  }
  int64_t most = 0;
  size_t whole_rows = 0;
  for (const Sampler* sampler : samplers) {
    if (takes_candidates(*sampler)) {
      most = std::max(most, sampler->candidates_needed().value_or(0));
    } else {
      ++whole_rows;
    }
  }
  if (most > 0) {
    const Shape shape = {rows, stride_ / width_, width_};
    candidates_ = top_tokens_.find(
        *Tensor::reuse(logits_, logits_->memory(), logits_->type(), shape), most, context);
  }
  if (whole_rows == 0 || is_readable_in_place()) {
    return;
  }
  copies_.resize(samplers.size() * static_cast<size_t>(width_));
  const size_t together = whole_rows == samplers.size() ? whole_rows : 1;
  for (size_t row = 0; row < samplers.size(); row += together) {
    if (!takes_candidates(*samplers[row])) {
      read_array(
          *logits_, start_of(row),
          {Conversion::kWidth, ElementType::kFloat32, &copies_[row * static_cast<size_t>(width_)],
           static_cast<int64_t>(together) * width_},
          context);
    }
  }
}

TokenChoice StepLogits::choose(size_t row, Sampler& sampler) {
  const auto width = static_cast<size_t>(width_);
  if (!takes_candidates(sampler)) {
    const float* first = is_readable_in_place()
                             ? static_cast<const float*>(logits_->address().data) + start_of(row)
                             : &copies_[row * width];
    return sampler.choose({first, width}, scratch_);
  }
  const TopTokens::Row& largest = candidates_[row];
  if (largest.has_nan) {
    fail_for_logit(NAN);
  }
  scratch_.clear();
  for (size_t i = 0; i < largest.ids.size(); ++i) {
    scratch_.push_back({largest.ids[i], largest.values[i]});
  }
  return sampler.choose_among(scratch_);
}

}  // namespace ortbind::core
