package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.CompletionQueue;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawCompletion;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A request in a batcher's queue. It is made blank, before there is one to lose. */
final class AcceptedRequest {
  final Handle completion = new Handle(AcceptedRequest.class, RawCompletion::close);

  /** While a request is in flight, this keeps its batcher from being reaped as forgotten. */
  final RequestTarget target;

  private volatile boolean ended;

  AcceptedRequest(RequestTarget target) {
    this.target = target;
    completion.silence();
  }

  /** Asks the request to stop, and does not wait. */
  void cancel() {
    long error = RawCompletion.cancel(completion.getEvenIfClosed());
    if (!Errors.discardIf(error, Abi.CODE_CLOSED)) {
      completion.check(error);
    }
  }

  /** Like {@link CompletionQueue#listen}. If that fails, the request is cancelled. */
  void listen(Runnable wake, @Nullable Runnable callback) {
    try {
      CompletionQueue.listen(completion, wake, callback);
    } catch (RuntimeException | Error failure) {
      cancel();
      completion.close();
      throw failure;
    }
  }

  /** Like {@link #takeOutputs}, but it waits outside the core, and an interrupt cancels it. */
  OrtRunResult awaitParked() {
    Thread waiter = Thread.currentThread();
    listen(
        () -> {
          ended = true;
          LockSupport.unpark(waiter);
        },
        null);
    boolean interrupted = false;
    while (!ended) {
      LockSupport.park(this);
      if (Thread.interrupted()) {
        interrupted = true;
        cancel();
      }
    }
    if (interrupted) {
      waiter.interrupt();
    }
    return takeOutputs();
  }

  /** Returns the outputs or throws the request's error, once. It waits inside the core. */
  OrtRunResult takeOutputs() {
    try {
      List<String> names = target.outputNames();
      return target.receive(
          completion,
          (scratch, outputs, kinds) ->
              RawCompletion.takeOutputs(completion.get(), outputs, names.size(), kinds));
    } finally {
      completion.close();
    }
  }
}
