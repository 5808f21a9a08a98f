#include "serving/batch_policy.hpp"

#include <algorithm>
#include <span>

namespace ortbind::core {
namespace {

using Tickets = std::vector<BatchTicket*>;
using TicketRange = std::span<BatchTicket* const>;

/// Planning holds the batcher's lock, so its time must not grow with the queue.
constexpr size_t kMostCandidates = 1024;

BatchTicket& ticket_of(RequestQueue::Entry& entry) { return static_cast<BatchTicket&>(entry); }

BatchTicket* find_lead(const RequestQueue& queue, int session) {
  if (queue.empty()) {
    return nullptr;
  }
  if (BatchTicket& due = ticket_of(*queue.next()); due.may_run_on(session)) {
    return &due;
  }
  for (RequestQueue::Entry& entry : queue.entries()) {
    if (ticket_of(entry).may_run_on(session)) {
      return &ticket_of(entry);
    }
  }
  return nullptr;
}

/// The oldest requests that could join the lead, and any that have priority over the oldest. They
/// are sorted by length, then by priority, then by age.
Tickets find_candidates(const RequestQueue& queue, const BatchTicket& lead, int session,
                        int64_t most_rows) {
  Tickets found;
  int64_t equal_rows = lead.rows;
  const int64_t usual = queue.entries().front().priority;
  for (RequestQueue::Entry& entry : queue.entries()) {
    const bool has_enough = equal_rows > most_rows || found.size() >= kMostCandidates;
    if (has_enough && lead.priority <= usual) {
      break;
    }
    BatchTicket& ticket = ticket_of(entry);
    if (&ticket != &lead && ticket.rows < most_rows && (!has_enough || ticket.priority > usual) &&
        ticket.may_run_on(session) && ticket.group == lead.group) {
      found.push_back(&ticket);
      equal_rows += ticket.length == lead.length ? ticket.rows : 0;
    }
  }
  const auto order = [](const BatchTicket* one) { return std::pair(one->length, -one->priority); };
  if (!std::ranges::is_sorted(found, {}, order)) {
    std::ranges::stable_sort(found, {}, order);
  }
  return found;
}

/// What would come of adding requests of one length to a plan.
struct Addition {
  /// As many as fit.
  TicketRange tickets;
  bool leaves_some = false;
  int64_t rows = 0;
  int64_t length = 0;
  /// Of the whole batch.
  int64_t padding = 0;

  Addition(const BatchPlan& plan, TicketRange equals, const BatchBudget& budget) {
    if (equals.empty()) {
      return;
    }
    const int64_t own_length = equals.front()->length;
    length = std::max(plan.length, own_length);
    const int64_t room = std::min(budget.rows, budget.tokens / length) - plan.rows;
    size_t count = 0;
    for (; count < equals.size() && rows + equals[count]->rows <= room; ++count) {
      rows += equals[count]->rows;
    }
    tickets = equals.first(count);
    leaves_some = count < equals.size();
    padding = plan.padding + (plan.rows * (length - plan.length)) + (rows * (length - own_length));
  }

  [[nodiscard]] bool pays(const BatchBudget& budget) const {
    return !tickets.empty() && padding <= budget.run_cost;
  }

  void add_to(BatchPlan& plan) const {
    plan.members.insert(plan.members.end(), tickets.begin(), tickets.end());
    plan.rows += rows;
    plan.padding = std::max(plan.padding, padding);
    plan.length = std::max(plan.length, length);
    plan.is_full = plan.is_full || leaves_some;
  }
};

TicketRange of_length(TicketRange sorted, int64_t length) {
  const auto found = std::ranges::equal_range(sorted, length, {}, &BatchTicket::length);
  return {found.begin(), found.end()};
}

}  // namespace

BatchPlan plan_batch(const RequestQueue& queue, int session, const BatchBudget& budget) {
  BatchTicket* const lead = find_lead(queue, session);
  if (lead == nullptr) {
    return {};
  }
  BatchPlan plan = {.members = {lead}, .rows = lead->rows, .length = lead->length};
  const auto most_rows = [&] { return std::min(budget.rows, budget.tokens / plan.length); };
  if (lead->group.empty() || plan.rows >= most_rows()) {
    plan.is_full = true;
    return plan;
  }
  const Tickets candidates = find_candidates(queue, *lead, session, most_rows());
  const TicketRange equals = of_length(candidates, lead->length);
  Addition(plan, equals, budget).add_to(plan);

  TicketRange shorter(candidates.data(), equals.data());
  TicketRange longer = TicketRange(candidates).subspan(shorter.size() + equals.size());
  while (true) {
    const TicketRange below =
        shorter.empty() ? shorter : of_length(shorter, shorter.back()->length);
    const TicketRange above = longer.empty() ? longer : of_length(longer, longer.front()->length);
    const Addition down(plan, below, budget);
    const Addition up(plan, above, budget);
    if (down.pays(budget) && (!up.pays(budget) || down.padding <= up.padding)) {
      down.add_to(plan);
      shorter = shorter.first(shorter.size() - below.size());
    } else if (up.pays(budget)) {
      up.add_to(plan);
      longer = longer.subspan(above.size());
    } else {
      break;
    }
  }
  plan.is_full = plan.is_full || plan.rows >= most_rows();
  return plan;
}

Condition::Time BatchPlan::start_time(std::chrono::microseconds delay) const {
  Condition::Time oldest = Condition::Time::max();
  for (const BatchTicket* member : members) {
    oldest = std::min(oldest, member->queued_at);
  }
  return is_full ? oldest : oldest + delay;
}

}  // namespace ortbind::core
