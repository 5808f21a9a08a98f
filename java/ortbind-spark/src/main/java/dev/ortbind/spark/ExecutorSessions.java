package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The sessions of this process, which all its tasks and jobs share. */
final class ExecutorSessions {
  private static final Map<Key, Entry> SESSIONS = new ConcurrentHashMap<>();

  private record Key(UUID model, Placement placement) {}

  /** Has its own lock, so that a slow load holds up only the tasks that need it. */
  private static final class Entry {
    private @Nullable Loaded loaded;

    synchronized Loaded get(Supplier<Loaded> loader) {
      if (loaded == null) {
        loaded = loader.get();
      }
      return loaded;
    }

    synchronized void close() {
      if (loaded != null) {
        loaded.close().run();
      }
    }
  }

  /**
   * A session, or something that holds one.
   *
   * @param device the one that it is really on
   */
  record Loaded(Object value, String device, Runnable close) {}

  private ExecutorSessions() {}

  /** Lends a session, loading it if need be. A load that fails is tried again by the next task. */
  static IoBindingSession get(ShippedModel model, Placement placement) {
    Supplier<Loaded> loader =
        () -> {
          IoBindingSession session = model.open(placement);
          return new Loaded(session, session.device(), session::close);
        };
    return get(model, placement, IoBindingSession.class, loader);
  }

  /** The same for what another loader makes of a model. */
  static <T> T get(
      ShippedModel model, Placement placement, Class<T> type, Supplier<Loaded> loader) {
    Supplier<Loaded> logged =
        () -> {
          Loaded loaded = loader.get();
          LoggerFactory.getLogger(OrtSparkModel.class)
              .info(
                  "Loaded {} on {} with {} threads",
                  model.entry(),
                  loaded.device(),
                  placement.threads());
          return loaded;
        };
    Entry entry = SESSIONS.computeIfAbsent(new Key(model.id(), placement), unused -> new Entry());
    return type.cast(entry.get(logged).value());
  }

  /** Tasks that still run one of these models keep it alive through their bindings. */
  static void unload(Set<UUID> models) {
    SESSIONS.forEach(
        (key, entry) -> {
          if (models.contains(key.model()) && SESSIONS.remove(key, entry)) {
            entry.close();
          }
        });
  }
}
