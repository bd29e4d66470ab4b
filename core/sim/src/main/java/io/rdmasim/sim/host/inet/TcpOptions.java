package io.rdmasim.sim.host.inet;

import static io.rdmasim.api.Time.SECOND;

/** The socket options that a connection obeys. A socket may change them at any time. Times are in picoseconds. */
public final class TcpOptions {
    /** Linux starts with 16 KiB and grows the buffer as it fills. The model starts at about the size that it reaches. */
    public int sendBuffer = 1 << 20;

    public int receiveBuffer = 128 << 10;
    public boolean keepAlive;
    public long keepAliveIdle = 7200 * SECOND;
    public long keepAliveInterval = 75 * SECOND;
    public int keepAliveProbes = 9;
    public int synRetries = 6;
    /** How long data may stay unacknowledged. 0 leaves that to the kernel. */
    public long userTimeout;

    /** An accepted connection starts with its listener's options. */
    TcpOptions copy() {
        TcpOptions copy = new TcpOptions();
        copy.sendBuffer = sendBuffer;
        copy.receiveBuffer = receiveBuffer;
        copy.keepAlive = keepAlive;
        copy.keepAliveIdle = keepAliveIdle;
        copy.keepAliveInterval = keepAliveInterval;
        copy.keepAliveProbes = keepAliveProbes;
        copy.userTimeout = userTimeout;
        return copy;
    }
}
