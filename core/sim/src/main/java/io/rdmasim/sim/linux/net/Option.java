package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import java.util.Optional;
import java.util.stream.Stream;

/** The socket options whose value is an int that reads back as it was set. Those without a comment change nothing here. */
enum Option {
    /** Counts from the next bind. */
    SO_REUSEADDR(Level.SOCKET, 2),
    SO_DONTROUTE(Level.SOCKET, 5),
    SO_BROADCAST(Level.SOCKET, 6),
    /** Has an idle TCP connection probe its peer, at the times of the TCP_KEEP options. */
    SO_KEEPALIVE(Level.SOCKET, 9),
    SO_PRIORITY(Level.SOCKET, 12, 0, 0, 6),
    /** Counts from the next bind. */
    SO_REUSEPORT(Level.SOCKET, 15),
    IP_TOS(Level.IP, 1, 0, 0, 255),
    IP_TTL(Level.IP, 2, 64, -1, 255),
    IP_MTU_DISCOVER(Level.IP, 10, 1, 0, 5),
    IP_RECVERR(Level.IP, 11),
    IP_BIND_ADDRESS_NO_PORT(Level.IP, 24),
    IPV6_UNICAST_HOPS(Level.IPV6, 16, 64, -1, 255),
    IPV6_RECVERR(Level.IPV6, 25),
    /** Keeps an IPv6 socket from IPv4's mapped addresses. */
    IPV6_V6ONLY(Level.IPV6, 26),
    IPV6_TCLASS(Level.IPV6, 67, 0, -1, 255),
    TCP_NODELAY(Level.TCP, 1),
    TCP_MAXSEG(Level.TCP, 2, 1448, 0, 32767),
    TCP_CORK(Level.TCP, 3),
    /** In seconds. */
    TCP_KEEPIDLE(Level.TCP, 4, 7200, 1, 32767),
    /** In seconds. */
    TCP_KEEPINTVL(Level.TCP, 5, 75, 1, 32767),
    /** How many probes may go unanswered. */
    TCP_KEEPCNT(Level.TCP, 6, 9, 1, 127),
    /** How often a SYN is sent again. */
    TCP_SYNCNT(Level.TCP, 7, 6, 1, 127),
    TCP_QUICKACK(Level.TCP, 12),
    /** How many milliseconds data may stay unacknowledged. */
    TCP_USER_TIMEOUT(Level.TCP, 18, 0, 0, Integer.MAX_VALUE),
    NETLINK_CAP_ACK(Level.NETLINK, 10),
    NETLINK_EXT_ACK(Level.NETLINK, 11),
    NETLINK_GET_STRICT_CHK(Level.NETLINK, 12);

    /** The layers that have options. */
    enum Level {
        IP(0),
        SOCKET(1),
        TCP(6),
        IPV6(41),
        NETLINK(270);

        final int number;

        Level(int number) {
            this.number = number;
        }
    }

    final int initial;
    private final Level level;
    private final int number;
    private final int min;
    private final int max;

    /** Declares a flag. */
    Option(Level level, int number) {
        this(level, number, 0, 0, 1);
    }

    Option(Level level, int number, int initial, int min, int max) {
        this.level = level;
        this.number = number;
        this.initial = initial;
        this.min = min;
        this.max = max;
    }

    static Optional<Option> of(int level, int number) {
        return Stream.of(values())
                .filter(option -> option.level.number == level && option.number == number)
                .findFirst();
    }

    /** Returns what is stored for a value, or fails the call with EINVAL. Any value but 0 turns a flag on. */
    int check(int value) {
        int stored = max == 1 && value != 0 ? 1 : value;
        require(stored >= min && stored <= max, EINVAL);
        return stored;
    }
}
