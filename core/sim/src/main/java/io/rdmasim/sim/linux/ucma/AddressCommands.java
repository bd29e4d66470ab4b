package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import java.nio.ByteBuffer;

/** The commands that bind an id and resolve its address and route. Each has a form for IP alone and one for any family. */
final class AddressCommands {
    /** Longer timeouts, such as -1 ms, are cut to this so that sums of them cannot overflow. */
    private static final long LONGEST_TIMEOUT = 24 * 3600 * Time.SECOND;

    private AddressCommands() {}

    static void bindIp(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(40).position(Long.BYTES);
        Sockaddr local = Sockaddr.get(in, Sockaddr.IN6_BYTES);
        require(local.isIp(), EINVAL);
        bindTo(file.get(in.getInt()), local);
    }

    static void bind(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(8 + Sockaddr.STORAGE_BYTES);
        int handle = in.getInt();
        int size = in.getChar();
        int reserved = in.getChar();
        Sockaddr local = Sockaddr.get(in, Sockaddr.STORAGE_BYTES);
        require(reserved == 0 && size != 0 && size == local.size(), EINVAL);
        bindTo(file.get(handle), local);
    }

    static void resolveIp(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(2 * Sockaddr.IN6_BYTES + 8);
        Sockaddr source = Sockaddr.get(in, Sockaddr.IN6_BYTES);
        Sockaddr peer = Sockaddr.get(in, Sockaddr.IN6_BYTES);
        require((source.family() == 0 || source.isIp()) && peer.isIp(), EINVAL);
        resolve(file.get(in.getInt()), source, peer, timeout(in));
    }

    static void resolveAddr(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(16 + 2 * Sockaddr.STORAGE_BYTES);
        int handle = in.getInt();
        long timeout = timeout(in);
        int sourceSize = in.getChar();
        int peerSize = in.getChar();
        int reserved = in.getInt();
        Sockaddr source = Sockaddr.get(in, Sockaddr.STORAGE_BYTES);
        Sockaddr peer = Sockaddr.get(in, Sockaddr.STORAGE_BYTES);
        require(
                reserved == 0
                        && (sourceSize == 0 || sourceSize == source.size())
                        && peerSize != 0
                        && peerSize == peer.size(),
                EINVAL);
        resolve(file.get(handle), source, peer, timeout);
    }

    static void resolveRoute(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(8);
        Context context = file.getWithDevice(in.getInt());
        try {
            context.id.resolveRoute(timeout(in));
        } catch (RdmaException refused) {
            // EAGAIN means that the port has no subnet manager. Any other errno is the program's own mistake.
            if (refused.errno() == Errno.EAGAIN) {
                context.tracker.failedEarly(Ending.CALL_FAILED);
            }
            throw refused;
        }
    }

    private static void bindTo(Context context, Sockaddr local) {
        context.id.bind(local.requireIp());
        context.scope = local.scope();
    }

    private static void resolve(Context context, Sockaddr source, Sockaddr peer, long timeout) {
        context.id.resolveAddr(source.family() == 0 ? null : source.requireIp(), peer.requireIp(), timeout);
        context.scope = peer.scope();
    }

    private static long timeout(ByteBuffer in) {
        return Math.min(Integer.toUnsignedLong(in.getInt()) * Time.MILLISECOND, LONGEST_TIMEOUT);
    }
}
