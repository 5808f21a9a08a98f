package dev.ortbind.text;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** An object in a JSON file. A null counts as absent; a wrong type is an error naming the file. */
final class Settings {
  // Python writes NaN and Infinity, which strict JSON lacks.
  private static final Gson GSON = new GsonBuilder().setStrictness(Strictness.LENIENT).create();

  private final String file;
  private final JsonObject object;

  private Settings(String file, JsonElement element) {
    if (!element.isJsonObject()) {
      throw Failures.damaged(file, "expected a JSON object");
    }
    this.file = file;
    this.object = element.getAsJsonObject();
  }

  static Settings parse(String file, String json) {
    return new Settings(file, read(file, json));
  }

  static List<Settings> parseList(String file, String json) {
    if (!(read(file, json) instanceof JsonArray array)) {
      throw Failures.damaged(file, "expected a JSON array");
    }
    return array.asList().stream().map(each -> new Settings(file, each)).toList();
  }

  String file() {
    return file;
  }

  Set<String> keys() {
    return object.keySet();
  }

  Optional<JsonElement> any(String key) {
    return Optional.ofNullable(object.get(key)).filter(value -> !value.isJsonNull());
  }

  Optional<String> string(String key) {
    return any(key).map(value -> as(key, value, JsonPrimitive::isString, "a string").getAsString());
  }

  String requiredString(String key) {
    return string(key).orElseThrow(() -> Failures.damaged(file, key + " is missing"));
  }

  Optional<Boolean> flag(String key) {
    return any(key)
        .map(value -> as(key, value, JsonPrimitive::isBoolean, "true or false").getAsBoolean());
  }

  Optional<Double> number(String key) {
    return any(key).map(value -> asNumber(key, value).getAsDouble());
  }

  /** A size. Transformers writes 1e30 for one that has no limit, which counts as absent. */
  Optional<Integer> size(String key) {
    return number(key).filter(size -> size > 0 && size < Integer.MAX_VALUE).map(Double::intValue);
  }

  /** One token id or a list of them. */
  List<Long> ids(String key) {
    return elements(key).stream().map(value -> asNumber(key, value).getAsLong()).toList();
  }

  /** The text of a special token, which is written as a string or as an object. */
  Optional<String> token(String key) {
    return any(key).filter(JsonElement::isJsonObject).isPresent()
        ? child(key).string("content")
        : string(key);
  }

  Settings child(String key) {
    return new Settings(file, any(key).orElseGet(JsonObject::new));
  }

  List<Settings> children(String key) {
    return elements(key).stream().map(each -> new Settings(file, each)).toList();
  }

  private List<JsonElement> elements(String key) {
    return any(key)
        .map(value -> value instanceof JsonArray array ? array.asList() : List.of(value))
        .orElse(List.of());
  }

  private JsonPrimitive asNumber(String key, JsonElement value) {
    return as(key, value, JsonPrimitive::isNumber, "a number");
  }

  private JsonPrimitive as(
      String key, JsonElement value, Predicate<JsonPrimitive> fits, String expected) {
    if (value instanceof JsonPrimitive primitive && fits.test(primitive)) {
      return primitive;
    }
    throw Failures.damaged(file, key + " must be " + expected + ", not " + value);
  }

  private static JsonElement read(String file, String json) {
    if (json.startsWith("version https://git-lfs")) {
      throw Failures.damaged(file, "it is a Git LFS pointer; run git lfs pull");
    }
    if (json.isBlank()) {
      throw Failures.damaged(file, "it is empty");
    }
    try {
      return GSON.fromJson(json, JsonElement.class);
    } catch (JsonParseException failure) {
      throw Failures.damaged(file, failure);
    }
  }

  /** This object as JSON, with an empty list under one key. */
  String withEmptyList(String key) {
    var copy = new JsonObject();
    copy.asMap().putAll(object.asMap());
    copy.add(key, new JsonArray());
    return copy.toString();
  }
}
