package io.rdmasim.api;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** ibv_send_wr. Requests are signalled unless said otherwise. */
public record SendRequest(
        long wrId,
        Sge buffer,
        @Nullable RemoteMemory target,
        @Nullable UdAddress destination,
        OptionalInt immediate,
        boolean signalled) {

    /** Where an RDMA WRITE goes. */
    public record RemoteMemory(long address, int rkey) {}

    /** Where a datagram goes. */
    public record UdAddress(int lid, int qpNumber, int qkey) {}

    public static SendRequest send(long wrId, Sge buffer) {
        return new SendRequest(wrId, buffer, null, null, OptionalInt.empty(), true);
    }

    public static SendRequest write(long wrId, Sge buffer, long remoteAddress, int rkey) {
        return new SendRequest(wrId, buffer, new RemoteMemory(remoteAddress, rkey), null, OptionalInt.empty(), true);
    }

    public static SendRequest datagram(long wrId, Sge buffer, UdAddress destination) {
        return new SendRequest(wrId, buffer, null, destination, OptionalInt.empty(), true);
    }

    public SendRequest withImmediate(int value) {
        return new SendRequest(wrId, buffer, target, destination, OptionalInt.of(value), signalled);
    }

    public SendRequest unsignalled() {
        return new SendRequest(wrId, buffer, target, destination, immediate, false);
    }
}
