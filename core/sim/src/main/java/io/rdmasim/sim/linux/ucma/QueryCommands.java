package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.Errnos.error;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.rdmacm.UserId;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.linux.uverbs.AhEncoding;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The commands that tell a program an id's adapter, addresses and path. */
final class QueryCommands {
    private static final int QUERY_ADDR = 0;
    private static final int QUERY_PATH = 1;
    private static final int QUERY_GID = 2;

    // Both responses end with the device's index and padding, which older libraries have no room for.
    private static final int ROUTE_BYTES = 208;
    private static final int ADDRESSES_BYTES = 280;
    private static final int INDEX_BYTES = 8;

    private static final int SIZES_AT = 12;
    private static final int ADDRESSES_AT = 16;
    private static final int PATHS_AT = 8;

    private QueryCommands() {}

    static void queryRoute(UcmaFile file, Request request) {
        request.requireRoom(ROUTE_BYTES - INDEX_BYTES);
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        Context context = file.get(in.getInt());
        UserId.Route route = context.id.route();
        Adapter adapter = context.id.adapter();
        ByteBuffer out = UserMemory.newStruct(ROUTE_BYTES);
        if (adapter != null) {
            PathEncoding.putUserPath(out.putLong(Long.reverseBytes(adapter.guid())), route);
        }
        out.position(Long.BYTES + 2 * PathEncoding.USER_PATH_BYTES);
        Sockaddr.put(out, Sockaddr.IN6_BYTES, route.source(), context.scope);
        Sockaddr.put(out, Sockaddr.IN6_BYTES, destinationOf(route), context.scope);
        if (adapter != null) {
            out.putInt(route.path() == null ? 0 : 1)
                    .put((byte) adapter.defaultPort().port().number());
            out.putInt(ROUTE_BYTES - INDEX_BYTES, indexOf(adapter, request));
        }
        request.respond(response, out);
    }

    static void query(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        Context context = file.get(in.getInt());
        request.respond(
                response,
                switch (in.getInt()) {
                    case QUERY_ADDR -> addresses(context, request);
                    case QUERY_PATH -> paths(context.id.route().path(), request);
                    case QUERY_GID -> gids(context.id, request);
                    default -> throw error(ENOSYS);
                });
    }

    private static ByteBuffer addresses(Context context, Request request) {
        UserId.Route route = context.id.route();
        ByteBuffer out = withDevice(context.id, request);
        int sourceSize = Sockaddr.put(out, Sockaddr.STORAGE_BYTES, route.source(), context.scope);
        int destinationSize = Sockaddr.put(out, Sockaddr.STORAGE_BYTES, destinationOf(route), context.scope);
        return out.position(SIZES_AT).putChar((char) sourceSize).putChar((char) destinationSize);
    }

    private static ByteBuffer gids(UserId id, Request request) {
        UserId.Route route = id.route();
        ByteBuffer out = withDevice(id, request);
        putIbAddress(out, id, route.sourceGid(), route.source());
        putIbAddress(
                out.position(ADDRESSES_AT + Sockaddr.STORAGE_BYTES), id, route.destinationGid(), route.destination());
        return out.position(SIZES_AT).putChar((char) Sockaddr.IB_BYTES).putChar((char) Sockaddr.IB_BYTES);
    }

    private static ByteBuffer paths(@Nullable PathRecord path, Request request) {
        request.requireRoom(PATHS_AT);
        int length = PATHS_AT + PathEncoding.PATH_DATA_BYTES;
        if (path == null || request.responseRoom() < length) {
            return UserMemory.newStruct(PATHS_AT).putInt(path == null ? 0 : 1);
        }
        ByteBuffer out = UserMemory.newStruct(length).putInt(1).putInt(0);
        PathEncoding.putPathData(out, path);
        return out;
    }

    /** Begins an rdma_ucm_query_addr_resp, and leaves it at its first address. */
    private static ByteBuffer withDevice(UserId id, Request request) {
        request.requireRoom(ADDRESSES_BYTES - INDEX_BYTES);
        ByteBuffer out = UserMemory.newStruct(ADDRESSES_BYTES);
        Adapter adapter = id.adapter();
        if (adapter != null) {
            out.putLong(Long.reverseBytes(adapter.guid()))
                    .put((byte) adapter.defaultPort().port().number())
                    .put((byte) 0);
            out.putChar(PathEncoding.bigEndian(Packet.DEFAULT_PKEY))
                    .putInt(ADDRESSES_BYTES - INDEX_BYTES, indexOf(adapter, request));
        }
        return out.position(ADDRESSES_AT);
    }

    private static void putIbAddress(ByteBuffer out, UserId id, Gid gid, @Nullable TransportAddress address) {
        out.putChar((char) Sockaddr.AF_IB)
                .putChar(PathEncoding.bigEndian(id.adapter() == null ? 0 : Packet.DEFAULT_PKEY))
                .putInt(0);
        AhEncoding.putGid(out, gid);
        out.putLong(Long.reverseBytes(id.space().serviceId(address == null ? 0 : address.port())));
    }

    /** Binding an id gives its destination the same family, so that one without a peer shows the wildcard. */
    private static @Nullable TransportAddress destinationOf(UserId.Route route) {
        TransportAddress source = route.source();
        return route.destination() != null || source == null
                ? route.destination()
                : new TransportAddress(source.ip().isIpv4() ? Gid.ofIpv4(0) : Gid.ZERO, 0);
    }

    private static int indexOf(Adapter adapter, Request request) {
        return request.call().machine().devices().stream()
                .map(IbDevice::adapter)
                .toList()
                .indexOf(adapter);
    }
}
