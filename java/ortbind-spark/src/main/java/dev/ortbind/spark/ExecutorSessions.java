package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The sessions of this process, which all its tasks and jobs share. */
final class ExecutorSessions {
  private static final Map<Key, Entry> SESSIONS = new ConcurrentHashMap<>();

  private record Key(UUID model, Placement placement) {}

  /** Has its own lock, so that a slow load holds up only the tasks that need it. */
  private static final class Entry {
    private @Nullable IoBindingSession session;

    synchronized IoBindingSession get(ShippedModel model, Placement placement) {
      if (session == null) {
        session = model.open(placement);
        LoggerFactory.getLogger(OrtSparkModel.class)
            .info(
                "Loaded {} on {} with {} threads",
                model.files().getFirst().name(),
                session.device(),
                placement.threads());
      }
      return session;
    }

    synchronized void close() {
      if (session != null) {
        session.close();
      }
    }
  }

  private ExecutorSessions() {}

  /** Lends a session, loading it if need be. A load that fails is tried again by the next task. */
  static IoBindingSession get(ShippedModel model, Placement placement) {
    Entry entry = SESSIONS.computeIfAbsent(new Key(model.id(), placement), _ -> new Entry());
    return entry.get(model, placement);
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
