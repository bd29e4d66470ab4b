package io.rdmasim.programs;

import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.RealProcess;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.SystemCall;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A real thread under the shim. */
final class NativeThread implements RealThread {
    /** If this system property is true, every request and reply is printed on stderr. */
    private static final boolean TRACE = Boolean.getBoolean("rdmasim.strace");

    /** The shim's numbers for the kinds of request. */
    private static final List<Kind> KINDS =
            List.of(Kind.SYSTEM_CALL, Kind.YIELD, Kind.POLL, Kind.SPIN, Kind.FAULT, Kind.HANDLER_RETURNED);

    private static final long CLONE_THREAD = 0x10000;
    private static final long PROT_EXEC = 4;

    private final NativeProcess process;
    private final ShimConnection shim;
    private final long scratch;
    private final long tidAddress;
    private long time;

    NativeThread(NativeProcess process, ShimConnection shim, long scratch, long tidAddress) {
        this.process = process;
        this.shim = shim;
        this.scratch = scratch;
        this.tidAddress = tidAddress;
    }

    @Override
    public RealProcess process() {
        return process;
    }

    @Override
    public long scratch() {
        return scratch;
    }

    @Override
    public long tidAddress() {
        return tidAddress;
    }

    @Override
    public Request resume(long now, long result) {
        return run(now, ShimConnection.RETURN, result);
    }

    @Override
    public Request runHandler(long now, Handler handler) {
        return run(
                now,
                ShimConnection.RUN_HANDLER,
                handler.result(),
                handler.address(),
                handler.signal(),
                handler.info(),
                handler.mask(),
                handler.restart() ? 1 : 0);
    }

    @Override
    public Request pass(long now, SystemCall number, long... args) {
        watchForCode(number, args);
        return run(now, ShimConnection.PASS, number.number(), args);
    }

    @Override
    public long execute(SystemCall number, long... args) {
        watchForCode(number, args);
        return result(shim.exchange(time, ShimConnection.EXECUTE, number.number(), args));
    }

    @Override
    public RealThread cloneThread(long flags, long stack, long tls) {
        long id = result(shim.exchange(time, ShimConnection.CLONE, 0, flags, stack, tls));
        require(id >= 0, (int) -id);
        return process.awaitClone((flags & CLONE_THREAD) != 0 ? 0 : id);
    }

    @Override
    public RealThread exec(long path, long arguments, long environment) {
        // A successful exec closes the socket.
        ShimConnection.Received failure =
                shim.exchange(time, ShimConnection.EXECUTE, SystemCall.EXECVE.number(), path, arguments, environment);
        if (failure != null) {
            throw error((int) -failure.value());
        }
        return process.awaitProgram();
    }

    @Override
    public void exit() {
        shim.exchange(time, ShimConnection.EXIT, 0);
        process.threadEnded(shim);
    }

    @Override
    public byte[] loaderOutput() {
        return process.loaderOutput();
    }

    private void watchForCode(SystemCall number, long[] args) {
        if (number == SystemCall.MMAP && (args[2] & PROT_EXEC) != 0) {
            process.mapsCode((int) args[4]);
        }
    }

    private Request run(long now, int reply, long value, long... args) {
        time = now;
        ShimConnection.Received next = shim.exchange(now, reply, value, args);
        if (next == null) {
            return new Request(Kind.GONE, now, 0, new long[] {-1});
        }
        if (next.kind() < 0
                || next.kind() >= KINDS.size()
                || next.time() < now
                || next.time() - now > Time.SECOND / Time.NANOSECOND) {
            throw new ProgramException("the program has overwritten the shim's memory");
        }
        time = next.time();
        Request request = new Request(KINDS.get(next.kind()), next.time(), next.value(), next.args());
        if (TRACE) {
            trace(reply == ShimConnection.PASS ? "real" : Long.toString(value), request);
        }
        return request;
    }

    private static long result(ShimConnection.@Nullable Received message) {
        if (message == null || message.kind() != ShimConnection.RESULT) {
            throw new ProgramException("the program was killed from outside the simulation");
        }
        return message.value();
    }

    @SuppressWarnings("SystemOut") // Asked for by a system property.
    private void trace(String result, Request next) {
        String name = next.kind() == Kind.SYSTEM_CALL
                ? SystemCall.of(next.number()).map(Object::toString).orElse("unknown")
                : next.kind().name();
        StringJoiner args = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < 4; i++) {
            byte[] bytes = new byte[80];
            process.memory().read(next.args()[i], bytes);
            String text = new String(bytes, UTF_8).replaceFirst("(?s)\0.*", "");
            args.add(text.matches("[ -~]{3,}") ? '"' + text + '"' : Long.toHexString(next.args()[i]));
        }
        System.err.printf(
                "%12d ns %d/%x = %s, then %s%s%n",
                next.time(), process.pid(), scratch >> 20 & 0xfff, result, name, args);
    }
}
