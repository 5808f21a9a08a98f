// A generator that many threads use, cancel and close at once.
#include <atomic>
#include <thread>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

TEST(SharedGeneratorOnCpu, EndsEachRequestOnceWithItsOwnTokensWhenClosedUnderLoad) {
  const Session session = open("decoder_gqa");
  for (int round = 0; round < 4; ++round) {
    const Generator generator(session, {{"max_sequences", 3}, {"max_queued_requests", 2}});
    std::atomic<int> ended = 0;
    const auto call = [&](std::int64_t caller) {
      const Sampling own = {.max_new_tokens = 4, .allowed_tokens = std::vector{caller}};
      for (int turn = 0;; ++turn) {
        const Options options = {{"wait_for_room_us", -1}, {"timeout_us", turn % 5 * 2000}};
        Generation answer;
        if (error_of([&] { answer = generator.submit({3, caller}, own, options); })) {
          return;
        }
        if (turn % 3 == 1) {
          answer.cancel();
        }
        int count = 0;
        const bool was_cut = error_of([&] {
                               for (const Token& token : answer) {
                                 count += token.id == caller ? 1 : 100;
                               }
                             }).has_value();
        EXPECT_TRUE(was_cut ? count < 4 : count == 4) << count;
        ++ended;
      }
    };
    std::vector<std::thread> callers;
    callers.reserve(6);
    for (std::int64_t caller = 0; caller < 6; ++caller) {
      callers.emplace_back(call, caller);
    }
    while (ended < 40) {
      EXPECT_LE(generator.statistics().slots_in_use, 3);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    generator.close();
    for (std::thread& caller : callers) {
      caller.join();
    }
  }
}

}  // namespace
}  // namespace ortbind::test
