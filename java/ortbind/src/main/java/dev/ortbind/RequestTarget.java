package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawBatcher;
import dev.ortbind.internal.RawStream;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A batcher or one of its streams, which take requests alike. */
final class RequestTarget {
  final boolean isStream;

  private final OrtBatcher batcher;
  private final Handle handle;

  RequestTarget(OrtBatcher batcher, Handle handle, boolean isStream) {
    this.batcher = batcher;
    this.handle = handle;
    this.isStream = isStream;
  }

  List<String> outputNames() {
    return batcher.outputNames();
  }

  OrtRunResult run(Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions request) {
    if (Thread.currentThread().isVirtual()) {
      return accept(inputs, request).awaitParked();
    }
    if (request.waitForRoomNanos != 0) {
      return accept(inputs, request).takeOutputs();
    }
    return receive(
        handle,
        (scratch, outputs, kinds) ->
            callRun(arrays(inputs, scratch), request.options, scratch, outputs, kinds));
  }

  /** Makes a call that waits for a request, and takes over its outputs. */
  OrtRunResult receive(Handle callee, CallOutputs.Call call) {
    OrtRunResult result = CallOutputs.receive(outputNames(), callee, call);
    try {
      batcher.log.collect();
      return result;
    } catch (RuntimeException | Error failure) {
      result.close();
      throw failure;
    }
  }

  CompletableFuture<OrtRunResult> submit(
      Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions request) {
    var future = new RequestFuture(new AcceptedRequest(this), batcher.inFlight);
    admit(future.request, inputs, request);
    future.listen();
    return future;
  }

  void warmUp(Map<String, ? extends OrtBindValue> inputs) {
    try (Scratch scratch = Scratch.take()) {
      CallInputs in = arrays(inputs, scratch);
      long number = handle.get();
      long error =
          in.holds == null
              ? RawBatcher.warmUp(number, in.names, in.handles, in.count)
              : RawBatcher.warmUpHoldingAll(number, in.names, in.handles, in.count, in.holds);
      handle.check(in.after(error));
    }
  }

  private AcceptedRequest accept(
      Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions request) {
    var accepted = new AcceptedRequest(this);
    admit(accepted, inputs, request);
    return accepted;
  }

  private void admit(
      AcceptedRequest blank,
      Map<String, ? extends OrtBindValue> inputs,
      OrtRequestOptions request) {
    blank.completion.openOnce(
        scratch -> {
          CallInputs in = arrays(inputs, scratch);
          MemorySegment out = scratch.out(0);
          return batcher.admission.admit(
              request, request.options, options -> callSubmit(in, options, out));
        });
  }

  private CallInputs arrays(Map<String, ? extends OrtBindValue> inputs, Scratch scratch) {
    batcher.handle.get();
    batcher.log.followRecorder();
    batcher.sessions.forEach(IoBindingSession::checkOwner);
    return new CallInputs(inputs, batcher.sessions.getFirst().names, scratch);
  }

  /** It has a scratch of its own, because a wait for room repeats it without limit. */
  private long callSubmit(CallInputs in, Options options, MemorySegment out) {
    try (Scratch scratch = Scratch.take()) {
      long number = handle.get();
      MemorySegment pairs = options.toNative(scratch);
      long count = options.count();
      long error;
      if (in.holds == null) {
        error =
            isStream
                ? RawStream.submit(number, in.names, in.handles, in.count, pairs, count, out)
                : RawBatcher.submit(number, in.names, in.handles, in.count, pairs, count, out);
      } else {
        error =
            isStream
                ? RawStream.submitHoldingAll(
                    number, in.names, in.handles, in.count, pairs, count, out, in.holds)
                : RawBatcher.submitHoldingAll(
                    number, in.names, in.handles, in.count, pairs, count, out, in.holds);
      }
      return handle.after(in.after(error));
    }
  }

  private long callRun(
      CallInputs in, Options options, Scratch scratch, MemorySegment outputs, MemorySegment kinds) {
    long number = handle.get();
    MemorySegment pairs = options.toNative(scratch);
    long count = options.count();
    int out = outputNames().size();
    long error;
    if (in.holds == null) {
      error =
          isStream
              ? RawStream.run(
                  number, in.names, in.handles, in.count, pairs, count, outputs, out, kinds)
              : RawBatcher.run(
                  number, in.names, in.handles, in.count, pairs, count, outputs, out, kinds);
    } else {
      error =
          isStream
              ? RawStream.runHoldingAll(
                  number,
                  in.names,
                  in.handles,
                  in.count,
                  pairs,
                  count,
                  outputs,
                  out,
                  kinds,
                  in.holds)
              : RawBatcher.runHoldingAll(
                  number,
                  in.names,
                  in.handles,
                  in.count,
                  pairs,
                  count,
                  outputs,
                  out,
                  kinds,
                  in.holds);
    }
    return batcher.handle.after(in.after(error));
  }
}
