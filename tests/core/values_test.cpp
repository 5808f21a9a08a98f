// Strings, sequences, maps and optionals.
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

Strings awkward_strings() {
  return {"", "größe", "日本語 🙂", std::string("a\0b", 3), "\xff\xfe", std::string(70000, 'x')};
}

TEST(StringTensors, TheyKeepAnyBytesAndTheirShapeThroughAModel) {
  Strings expected = awkward_strings();
  for (std::string& each : expected) {
    each += '!';
  }
  Binding binding(open("exclaim"));
  binding.bind_input("x", Tensor::of_strings(awkward_strings(), {2, 3}));
  binding.run();
  const Tensor y = binding.output("y");
  EXPECT_EQ(y.type(), ElementType::kString);
  EXPECT_EQ(y.shape(), (Shape{2, 3}));
  EXPECT_EQ(y.memory_name(), "cpu");
  EXPECT_EQ(y.to_strings(), expected);
}

TEST(StringTensors, InputsAreFreshAndResultsStay) {
  Binding binding(open("identity_string"));
  const Tensor x = Tensor::of_strings({"first"});
  binding.bind_input("x", x);
  binding.bind_output("y", device_memory());
  binding.run();
  const Tensor held = binding.output("y");
  x.write_strings({"second"});
  binding.run();
  EXPECT_EQ(held.to_strings(), Strings{"first"});
  EXPECT_EQ(binding.output("y").to_strings(), Strings{"second"});

  binding.bind_input("x", Tensor::of_strings(Strings{}));
  binding.run();
  EXPECT_EQ(binding.output("y").to_strings(), Strings{});
}

TEST(StringTensors, AnOutputIsWrittenInPlace) {
  const Tensor y = Tensor::allocate(Memory::cpu(), ElementType::kString, {2});
  EXPECT_EQ(y.to_strings(), (Strings{"", ""}));
  Binding binding(open("exclaim"));
  binding.bind_output("y", y);
  for (const std::string word : {"a long string, on the heap", "b"}) {
    binding.bind_input("x", Tensor::of_strings({word, ""}));
    binding.run();
    EXPECT_EQ(y.to_strings(), (Strings{word + "!", "!"}));
  }
}

TEST(StringTensorsOnCpu, TheyAreClonedAndSliced) {
  const Tensor tensor = Tensor::of_strings({"a", "b", "c", "d"}, {2, 2});
  const Tensor clone = tensor.clone(Memory::cpu());
  const Tensor column = tensor.slice(1, 1, 2);
  EXPECT_ERROR(tensor.reshape({4}), Code::kUnsupported, "string");
  tensor.write_strings({"e", "f", "g", "h"});
  tensor.close();
  EXPECT_EQ(clone.to_strings(), (Strings{"a", "b", "c", "d"}));
  EXPECT_EQ(column.to_strings(), (Strings{"b", "d"}));
}

TEST(StringTensorsOnCpu, TheirMemoryIsNeverTakenForNumbers) {
  const Tensor strings = Tensor::of_strings({"a"});
  std::array<std::byte, sizeof(std::string)> bytes{};
  EXPECT_ERROR(strings.write_bytes(bytes), Code::kTypeMismatch);
  EXPECT_ERROR(strings.read_bytes(bytes), Code::kTypeMismatch);
  EXPECT_ERROR(strings.view<std::byte>(), Code::kTypeMismatch);
  EXPECT_ERROR(floats(strings), Code::kTypeMismatch);
  EXPECT_ERROR(rows({1, 2}).to_strings(), Code::kTypeMismatch);
  EXPECT_ERROR(rows({1, 2}).write_strings({"a", "b"}), Code::kTypeMismatch);
  EXPECT_TRUE(error_of([&] {
                (void)Tensor::wrap(Memory::cpu(), bytes.data(), 0, ElementType::kString, {1});
              }).has_value());
}

TEST(StringTensorsOnCpu, ARefusedWriteChangesNothing) {
  const Tensor strings = Tensor::of_strings({"a", "b"});
  const Longs lengths = {1, -1};
  EXPECT_ERROR(strings.write_strings({"c"}), Code::kShapeMismatch);
  EXPECT_ERROR(check(ortbind_tensor_write_strings(strings.handle(), "c", lengths.data(), 2)),
               Code::kInvalidArgument);
  EXPECT_EQ(strings.to_strings(), (Strings{"a", "b"}));
}

TEST(StringTensorsOnDevice, TheyLiveOnTheHostOnly) {
  EXPECT_ERROR(Tensor::allocate(device_memory(), ElementType::kString, {1}), Code::kUnsupported,
               "cpu");
  EXPECT_ERROR(Tensor::of_strings({"a"}).clone(device_memory()), Code::kUnsupported, "cpu");
}

TEST(Sequences, TheyGoInAndComeOut) {
  const Session session = open("sequence_append");
  EXPECT_EQ(session.inputs().at(0).kind, Kind::kSequence);
  Binding binding(session);
  binding.bind_input("items", Sequence::empty_of(kFloat));
  std::vector<Sequence> held;
  for (std::int64_t length = 0; length < 3; ++length) {
    binding.bind_input("item", Tensor::of(counting(length + 1), {length + 1}, device_memory()));
    binding.run();
    EXPECT_EQ(binding.output("length").item<std::int64_t>(), length);
    held.push_back(binding.output<Sequence>("longer"));
    binding.bind_input("items", held.back());
  }
  binding.close();
  session.close();
  EXPECT_EQ(held.front().size(), 1);
  ASSERT_EQ(held.back().size(), 3);
  for (std::int64_t index = 0; index < 3; ++index) {
    EXPECT_EQ(floats(held.back().at(index)), counting(index + 1));
  }
}

TEST(Sequences, AResultDoesNotChangeWithTheInputItWasMadeOf) {
  const Tensor item = rows({1, 2}, device_memory());
  Binding binding(open("sequence_append"));
  binding.bind_input("items", Sequence::empty_of(kFloat));
  binding.bind_input("item", item);
  binding.run();
  item.write(Floats{3, 4});
  EXPECT_EQ(floats(binding.output<Sequence>("longer").at(0)), (Floats{1, 2}));
}

TEST(Sequences, MakingAndReadingOneCopies) {
  const Tensor item = rows({1, 2}, device_memory());
  const Sequence sequence = Sequence::of({item, item});
  item.write(Floats{3, 4});
  item.close();
  sequence.at(0).write(Floats{5, 6});
  EXPECT_EQ(floats(sequence.at(0)), (Floats{1, 2}));
  EXPECT_ERROR(sequence.at(2), Code::kInvalidArgument, "2");
  EXPECT_ERROR(sequence.at(-1), Code::kInvalidArgument, "-1");
}

TEST(SequencesOnCpu, TheirItemsHaveOneTypeWhichIsTheModels) {
  const Tensor real = Tensor::scalar(1.0F);
  const Tensor integer = Tensor::scalar(1);
  EXPECT_ERROR(Sequence::of({real, integer}), Code::kTypeMismatch, "float32", "int32");
  Binding binding(open("sequence_append"));
  EXPECT_ERROR(binding.bind_input("items", Sequence::of({integer})), Code::kTypeMismatch,
               "'items'");
  EXPECT_ERROR(binding.bind_input("items", real), Code::kTypeMismatch, "'items'");
  EXPECT_ERROR(binding.bind_output("longer", real), Code::kTypeMismatch, "'longer'");
}

TEST(Maps, AZipMapGivesOneForEachRow) {
  Binding named(open("zipmap_strings"));
  Binding numbered(open("zipmap_integers"));
  for (Binding* binding : {&named, &numbered}) {
    binding->bind_input("x", rows(counting(4), device_memory()));
    binding->run();
    const auto scores = binding->output<Sequence>("scores");
    ASSERT_EQ(scores.size(), 2);
    EXPECT_EQ(floats(scores.at<Map>(1).values()), (Floats{3, 4}));
  }
  EXPECT_EQ(named.output<Sequence>("scores").at<Map>(0).keys().to_strings(),
            (Strings{"cat", "dog"}));
  EXPECT_EQ(floats(numbered.output<Sequence>("scores").at<Map>(0).keys()), (Floats{10, 20}));

  named.bind_input("x", rows({}));
  named.run();
  EXPECT_EQ(named.output<Sequence>("scores").size(), 0);
}

TEST(Maps, TheyAreInputsToo) {
  Binding binding(open("vectorize"));
  binding.bind_input("x", Map::of(Tensor::of_strings({"c", "a"}), Tensor::of(Floats{3, 1})));
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), (Floats{1, 0, 3}));
  EXPECT_ERROR(binding.bind_input("x", Map::of(Tensor::of(Longs{1}), Tensor::of(Floats{1}))),
               Code::kTypeMismatch, "'x'");
}

TEST(MapsOnCpu, KeysStayWithTheirValuesAlsoInASequence) {
  const Map map = Map::of(Tensor::of(Longs{30, 10, 20}), Tensor::of(Floats{3, 1, 2}));
  const Map copy = Sequence::of({map}).at<Map>(0);
  const Floats keys = floats(copy.keys());
  const Floats values = floats(copy.values());
  ASSERT_EQ(keys.size(), 3U);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    EXPECT_EQ(keys[i], 10 * values.at(i));
  }
}

TEST(MapsOnCpu, BadPartsAreRefused) {
  const Tensor two = Tensor::of(Floats{1, 2});
  EXPECT_ERROR(Map::of(Tensor::of(Longs{7, 7}), two), Code::kInvalidArgument, "repeated");
  EXPECT_ERROR(Map::of(Tensor::of_strings({"a", "a"}), two), Code::kInvalidArgument, "repeated");
  EXPECT_ERROR(Map::of(Tensor::of(Longs{1}), two), Code::kShapeMismatch);
  EXPECT_ERROR(Map::of(two, two), Code::kTypeMismatch, "float32");
  EXPECT_ERROR(Map::of(Tensor::of(Longs{1, 2}), Tensor::of({1, 2})), Code::kTypeMismatch, "int32");
}

TEST(Optionals, TheyMayBeFullOrEmptyFromRunToRun) {
  const Session session = open("optional_echo");
  EXPECT_EQ(session.inputs().at(0).kind, Kind::kOptional);
  Binding binding(session);
  const Tensor content = Tensor::of(counting(2));
  for (int round = 0; round < 2; ++round) {
    binding.bind_input("x", Optional::of(content));
    binding.run();
    EXPECT_TRUE(binding.output("present").item<bool>());
    EXPECT_EQ(floats(binding.output<Optional>("y").value()), counting(2));

    binding.bind_input("x", Optional::none());
    binding.run();
    EXPECT_FALSE(binding.output("present").item<bool>());
    EXPECT_FALSE(binding.output<Optional>("y").has_value());
  }
  EXPECT_ERROR(binding.output<Optional>("y").value(), Code::kInvalidArgument);
}

TEST(Optionals, AnOptionalInputTakesItsContentAsItIs) {
  const Session session = open("optional_echo");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor content = Tensor::of(counting(2), {2}, memory);
    Binding binding(session);
    binding.bind_input("x", content);
    content.write(Floats{3, 4});
    binding.run();
    content.write(Floats{5, 6});
    EXPECT_EQ(floats(binding.output<Optional>("y").value()), (Floats{3, 4}));
    EXPECT_ERROR(binding.bind_input("x", Optional::of(Tensor::of(Longs{1}))), Code::kTypeMismatch);
  }
}

TEST(SparseOutputs, TheyAreDescribedAsSparseAndReadAsDense) {
  const Session session = open("sparse_outputs");
  EXPECT_EQ(session.outputs().at(0).description, "float32[n, 1]");
  EXPECT_EQ(session.outputs().at(1).description, "sparse<float32[3, 3]>");
  EXPECT_EQ(session.outputs().back().description, "sparse<uint8[2, 2]>");
  const Floats weights = {0, 0, 1, 2, 0, 3, 0, 0, 0};
  const Tensor x = Tensor::of(counting(3), {1, 3});
  EXPECT_EQ(floats(session.run({{"x", x}}, {"weights"}).at(0).as<Tensor>()), weights);

  Binding binding(session);
  binding.bind_input("x", x);
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), (Floats{6}));
  EXPECT_EQ(floats(binding.output("weights")), weights);
  EXPECT_EQ(binding.output("counts").to_vector<std::int64_t>(), (Longs{0, 0, -(1LL << 40), 0, 7}));
  EXPECT_EQ(binding.output("nothing").shape(), (Shape{2, 2}));
  EXPECT_EQ(binding.output("flags").to_vector<std::uint8_t>(),
            (std::vector<std::uint8_t>{0, 1, 0, 0}));
}

TEST(SparseOutputs, OneThatIsBoundToATensorOverwritesAllOfIt) {
  Binding binding(open("sparse_outputs"));
  binding.bind_input("x", Tensor::of(counting(3), {1, 3}));
  for (const Memory& memory : all_memories()) {
    const Tensor weights = Tensor::of(counting(9), {3, 3}, memory);
    binding.bind_output("weights", weights);
    binding.run();
    EXPECT_EQ(floats(weights), (Floats{0, 0, 1, 2, 0, 3, 0, 0, 0})) << memory.name();
  }
}

}  // namespace
}  // namespace ortbind::test
