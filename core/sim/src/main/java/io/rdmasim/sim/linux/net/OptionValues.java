package io.rdmasim.sim.linux.net;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOPROTOOPT;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Time;
import io.rdmasim.sim.host.inet.PortTable;
import io.rdmasim.sim.host.inet.TcpOptions;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Timespec;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;

/** The options of one socket, as setsockopt and getsockopt exchange them. */
final class OptionValues {
    /** The defaults of net.core.wmem_default, wmem_max and their twins for receiving. */
    static final int USUAL_BUFFER = 212_992;

    private static final int MIN_SEND_BUFFER = 4608;
    private static final int MIN_RECEIVE_BUFFER = 2304;

    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SO_LINGER = 13;
    private static final int SO_RCVTIMEO = 20;
    private static final int SO_SNDTIMEO = 21;

    int sendBuffer = USUAL_BUFFER;
    int receiveBuffer = USUAL_BUFFER;
    long sendTimeout = Time.NEVER;
    long receiveTimeout = Time.NEVER;
    private final Map<Option, Integer> numbers = new EnumMap<>(Option.class);
    private boolean lingers;
    private int lingerSeconds;

    int get(Option option) {
        return numbers.getOrDefault(option, option.initial);
    }

    boolean isOn(Option option) {
        return get(option) != 0;
    }

    /** Tells whether SO_LINGER asks for a reset on close. */
    boolean abortsOnClose() {
        return lingers && lingerSeconds == 0;
    }

    PortTable.Sharing sharing() {
        return new PortTable.Sharing(isOn(Option.SO_REUSEADDR), isOn(Option.SO_REUSEPORT), isOn(Option.IPV6_V6ONLY));
    }

    void inherit(OptionValues listener) {
        sendBuffer = listener.sendBuffer;
        receiveBuffer = listener.receiveBuffer;
        sendTimeout = listener.sendTimeout;
        receiveTimeout = listener.receiveTimeout;
        numbers.putAll(listener.numbers);
        lingers = listener.lingers;
        lingerSeconds = listener.lingerSeconds;
    }

    void applyTo(TcpOptions tcp) {
        tcp.sendBuffer = sendBuffer;
        tcp.receiveBuffer = receiveBuffer;
        tcp.keepAlive = isOn(Option.SO_KEEPALIVE);
        tcp.keepAliveIdle = get(Option.TCP_KEEPIDLE) * SECOND;
        tcp.keepAliveInterval = get(Option.TCP_KEEPINTVL) * SECOND;
        tcp.keepAliveProbes = get(Option.TCP_KEEPCNT);
        tcp.synRetries = get(Option.TCP_SYNCNT);
        tcp.userTimeout = get(Option.TCP_USER_TIMEOUT) * MILLISECOND;
    }

    void write(Call call, int level, int name, long address, int length) {
        require(length >= Integer.BYTES, EINVAL);
        int value = call.memory().readInt(address);
        switch (level == Option.Level.SOCKET.number ? name : 0) {
            case SO_SNDBUF -> sendBuffer = bufferFor(value, MIN_SEND_BUFFER);
            case SO_RCVBUF -> receiveBuffer = bufferFor(value, MIN_RECEIVE_BUFFER);
            case SO_SNDTIMEO -> sendTimeout = timeout(call, address, length);
            case SO_RCVTIMEO -> receiveTimeout = timeout(call, address, length);
            case SO_LINGER -> {
                require(length >= 2 * Integer.BYTES, EINVAL);
                lingerSeconds = call.memory().readInt(address + Integer.BYTES);
                lingers = value != 0;
            }
            default -> {
                Option option = plain(call, level, name);
                numbers.put(option, option.check(value));
            }
        }
    }

    ByteBuffer read(Call call, int level, int name) {
        return switch (level == Option.Level.SOCKET.number ? name : 0) {
            case SO_SNDBUF -> ofInt(sendBuffer);
            case SO_RCVBUF -> ofInt(receiveBuffer);
            case SO_SNDTIMEO -> ofTimeout(sendTimeout);
            case SO_RCVTIMEO -> ofTimeout(receiveTimeout);
            case SO_LINGER ->
                UserMemory.newStruct(2 * Integer.BYTES).putInt(lingers ? 1 : 0).putInt(lingerSeconds);
            default -> ofInt(get(plain(call, level, name)));
        };
    }

    static ByteBuffer ofInt(int value) {
        return UserMemory.newStruct(Integer.BYTES).putInt(value);
    }

    private static Option plain(Call call, int level, int name) {
        return Option.of(level, name)
                .orElseThrow(() -> call.unsupported("the socket option " + name + " at level " + level, ENOPROTOOPT));
    }

    /** Linux doubles the requested size, to allow for its own overhead. */
    private static int bufferFor(int requested, int least) {
        return Math.max(least, 2 * (requested < 0 ? USUAL_BUFFER : Math.min(requested, USUAL_BUFFER)));
    }

    private static long timeout(Call call, long address, int length) {
        require(length >= Timespec.BYTES, EINVAL);
        long timeout = Timespec.timeval(call.memory(), address);
        return timeout == 0 ? Time.NEVER : timeout;
    }

    private static ByteBuffer ofTimeout(long timeout) {
        return Timespec.put(UserMemory.newStruct(Timespec.BYTES), timeout == Time.NEVER ? 0 : timeout, MICROSECOND);
    }
}
