package io.rdmasim.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.SystemCall;

/** Stands for the thread of a program that the dynamic loader has given up on, as for a missing library. It only ever ends. */
record UnloadedThread(NativeProcess process, int exitCode, String output) implements RealThread {
    UnloadedThread(NativeProcess process, int exitCode, byte[] output) {
        this(process, exitCode, new String(output, UTF_8));
    }

    @Override
    public long scratch() {
        return 0;
    }

    @Override
    public long tidAddress() {
        return 0;
    }

    @Override
    public Request resume(long time, long result) {
        return new Request(Kind.GONE, time, 0, new long[] {exitCode});
    }

    @Override
    public Request runHandler(long time, Handler handler) {
        return resume(time, 0);
    }

    @Override
    public byte[] loaderOutput() {
        return output.getBytes(UTF_8);
    }

    @Override
    public Request pass(long time, SystemCall number, long... args) {
        throw madeNoCall();
    }

    @Override
    public long execute(SystemCall number, long... args) {
        throw madeNoCall();
    }

    @Override
    public RealThread cloneThread(long flags, long stack, long tls) {
        throw madeNoCall();
    }

    @Override
    public RealThread exec(long path, long arguments, long environment) {
        throw madeNoCall();
    }

    @Override
    public void exit() {
        throw madeNoCall();
    }

    private static IllegalStateException madeNoCall() {
        return new IllegalStateException("a program that was not loaded has made no call");
    }
}
