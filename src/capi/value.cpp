// The C ABI of element types and of values of any kind.
#include "capi/objects.hpp"
#include "tensor/composite.hpp"

using namespace ortbind::core;

const char* ortbind_type_get_name(int32_t type) {
  return is_element_type(type) ? name_of(static_cast<ElementType>(type)) : nullptr;
}

int32_t ortbind_type_get_bits(int32_t type) {
  return is_element_type(type) ? bits_of(static_cast<ElementType>(type)) : 0;
}

ortbind_error* ortbind_value_close(ortbind_value value) { return HeldValue::close(value); }

ortbind_error* ortbind_value_retain(ortbind_value value, ortbind_value* other) {
  return giving(other, [&] { return HeldValue::open(HeldValue(value).share()); });
}

ortbind_error* ortbind_value_get_kind(ortbind_value value, int32_t* kind) {
  return giving(kind, [&] { return static_cast<int32_t>(HeldValue(value)->kind()); });
}

ortbind_error* ortbind_value_get_native(ortbind_value value, void** ort_value) {
  return giving(ort_value, [&] { return HeldValue(value)->native(); });
}

ortbind_error* ortbind_sequence_create(const ortbind_value* items, int64_t count, int32_t type,
                                       ortbind_value* sequence) {
  return giving(sequence, [&] {
    std::vector<ValuePtr> values;
    for (const ortbind_value item : array_of(items, count, "the list of items")) {
      values.push_back(HeldValue(item).share());
    }
    return HeldValue::open(make_sequence(values, type));
  });
}

ortbind_error* ortbind_map_create(ortbind_value keys, ortbind_value values, ortbind_value* map) {
  return giving(map,
                [&] { return HeldValue::open(make_map(*HeldTensor(keys), *HeldTensor(values))); });
}

ortbind_error* ortbind_optional_create(ortbind_value content, ortbind_value* optional) {
  return giving(optional, [&] {
    return HeldValue::open(
        make_optional_value(content != 0 ? HeldValue(content).share() : nullptr));
  });
}

ortbind_error* ortbind_value_get_part_count(ortbind_value value, int64_t* count) {
  return giving(count, [&] { return part_count(*HeldValue(value)); });
}

ortbind_error* ortbind_value_get_part(ortbind_value value, int64_t index, ortbind_value* part) {
  return giving(part, [&] { return HeldValue::open(part_of(*HeldValue(value), index)); });
}
